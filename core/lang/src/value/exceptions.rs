//! The exception classes, with Python's, Galaxy's and TPV's names and bases.

use super::types::Class;

macro_rules! classes {
    ($list:ident in $module:literal: $($id:ident $name:literal $base:ident,)*) => {
        $(pub static $id: Class = Class::new($module, $name).extending(&$base);)*
        pub static $list: &[&Class] = &[$(&$id),*];
    };
}

pub static BASE_EXCEPTION: Class = Class::new("builtins", "BaseException");

/// A limit was hit. It has no base, and no `except`, `finally` or `catch` sees it.
pub static LIMIT_EXCEEDED: Class = Class::new("allot", "LimitExceeded");

/// The code is valid, but uses something that allot does not implement. Like a limit it cannot be caught, since a
/// handler would hide that the decision differs from TPV's.
pub static UNSUPPORTED: Class = Class::new("allot", "Unsupported");

pub static HOST_UNAVAILABLE: Class = Class::new("allot", "HostUnavailable").extending(&EXCEPTION);

classes! { BUILTIN in "builtins":
    EXCEPTION "Exception" BASE_EXCEPTION,
    GENERATOR_EXIT "GeneratorExit" BASE_EXCEPTION,
    KEYBOARD_INTERRUPT "KeyboardInterrupt" BASE_EXCEPTION,
    SYSTEM_EXIT "SystemExit" BASE_EXCEPTION,
    ARITHMETIC_ERROR "ArithmeticError" EXCEPTION,
    FLOATING_POINT_ERROR "FloatingPointError" ARITHMETIC_ERROR,
    OVERFLOW_ERROR "OverflowError" ARITHMETIC_ERROR,
    ZERO_DIVISION_ERROR "ZeroDivisionError" ARITHMETIC_ERROR,
    ASSERTION_ERROR "AssertionError" EXCEPTION,
    ATTRIBUTE_ERROR "AttributeError" EXCEPTION,
    EOF_ERROR "EOFError" EXCEPTION,
    IMPORT_ERROR "ImportError" EXCEPTION,
    MODULE_NOT_FOUND_ERROR "ModuleNotFoundError" IMPORT_ERROR,
    LOOKUP_ERROR "LookupError" EXCEPTION,
    INDEX_ERROR "IndexError" LOOKUP_ERROR,
    KEY_ERROR "KeyError" LOOKUP_ERROR,
    MEMORY_ERROR "MemoryError" EXCEPTION,
    NAME_ERROR "NameError" EXCEPTION,
    UNBOUND_LOCAL_ERROR "UnboundLocalError" NAME_ERROR,
    OS_ERROR "OSError" EXCEPTION,
    CONNECTION_ERROR "ConnectionError" OS_ERROR,
    CONNECTION_REFUSED_ERROR "ConnectionRefusedError" CONNECTION_ERROR,
    FILE_EXISTS_ERROR "FileExistsError" OS_ERROR,
    FILE_NOT_FOUND_ERROR "FileNotFoundError" OS_ERROR,
    IS_A_DIRECTORY_ERROR "IsADirectoryError" OS_ERROR,
    NOT_A_DIRECTORY_ERROR "NotADirectoryError" OS_ERROR,
    PERMISSION_ERROR "PermissionError" OS_ERROR,
    TIMEOUT_ERROR "TimeoutError" OS_ERROR,
    RUNTIME_ERROR "RuntimeError" EXCEPTION,
    NOT_IMPLEMENTED_ERROR "NotImplementedError" RUNTIME_ERROR,
    RECURSION_ERROR "RecursionError" RUNTIME_ERROR,
    STOP_ITERATION "StopIteration" EXCEPTION,
    SYNTAX_ERROR "SyntaxError" EXCEPTION,
    INDENTATION_ERROR "IndentationError" SYNTAX_ERROR,
    TAB_ERROR "TabError" INDENTATION_ERROR,
    TYPE_ERROR "TypeError" EXCEPTION,
    VALUE_ERROR "ValueError" EXCEPTION,
    UNICODE_ERROR "UnicodeError" VALUE_ERROR,
    UNICODE_DECODE_ERROR "UnicodeDecodeError" UNICODE_ERROR,
    UNICODE_ENCODE_ERROR "UnicodeEncodeError" UNICODE_ERROR,
    WARNING "Warning" EXCEPTION,
    DEPRECATION_WARNING "DeprecationWarning" WARNING,
    USER_WARNING "UserWarning" WARNING,
}

classes! { GALAXY in "galaxy.jobs.mapper":
    JOB_MAPPING_EXCEPTION "JobMappingException" EXCEPTION,
    JOB_NOT_READY_EXCEPTION "JobNotReadyException" EXCEPTION,
}

classes! { TPV in "tpv.core.entities":
    TRY_NEXT_OR_FAIL "TryNextDestinationOrFail" EXCEPTION,
    TRY_NEXT_OR_WAIT "TryNextDestinationOrWait" EXCEPTION,
    INCOMPATIBLE_TAGS "IncompatibleTagsException" EXCEPTION,
    VALIDATION_ERROR "ValidationError" VALUE_ERROR,
}

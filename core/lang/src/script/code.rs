//! A piece of rule code with its place, compiled when first needed.

use core::cell::{Cell, OnceCell, RefCell};
use core::ops::Range;

use allot_base::prelude::*;
use allot_base::source::yaml::locate_in_scalar;
use allot_base::source::{Sources, Span};

use super::answer_key::{self, AnswerKey};
use super::program::{CompileError, Language, Mode, Program};
use super::{python, rhai};

type Compiled = Result<Rc<dyn Program>, Rc<CompileError>>;

pub struct Code {
    pub text: Str,
    pub mode: Mode,
    pub language: Language,
    /// The YAML scalar that holds it; for text that rule code made, the scalar that holds that code.
    pub span: Span,
    is_generated: bool,
    /// The latest answer of [`Code::locate`]. Code that fails tends to fail in one place, job after job.
    located: Cell<Option<(u32, u32, Span)>>,
    /// What [`Code::answer_key`] has found, by where each use starts. Finding one takes longer than a decision.
    answer_keys: RefCell<Vec<(u32, Str, AnswerKey)>>,
    compiled: OnceCell<Compiled>,
}

impl Code {
    pub fn new(text: Str, mode: Mode, language: Language, span: Span) -> Self {
        let (located, answer_keys, compiled) = Default::default();
        Self { text, mode, language, span, is_generated: false, located, answer_keys, compiled }
    }

    /// Text that the code at `span` made.
    pub fn generated(text: Str, mode: Mode, language: Language, span: Span) -> Self {
        Self { is_generated: true, ..Self::new(text, mode, language, span) }
    }

    #[inline]
    pub fn program(&self, compiler: &Compiler) -> Result<&dyn Program, &CompileError> {
        match self.compiled.get_or_init(|| compiler.compile(self)) {
            Ok(program) => Ok(&**program),
            Err(error) => Err(error),
        }
    }

    /// Where some bytes of the code's text stand in its file.
    pub fn locate(&self, sources: &Sources, bytes: Range<u32>) -> Span {
        if self.is_generated {
            return self.span;
        }
        let known = self.located.get().filter(|(start, end, _)| (*start..*end) == bytes).map(|(.., span)| span);
        let span =
            known.unwrap_or_else(|| locate_in_scalar(sources.text(self.span), self.span, &self.text, bytes.clone()));
        self.located.set(Some((bytes.start, bytes.end, span)));
        span
    }

    /// What to answer in place of the use of the host that is `written` at these bytes.
    pub fn answer_key(&self, bytes: &Range<u32>, written: &Str) -> AnswerKey {
        const MOST_KEPT: usize = 32;
        let mut known = self.answer_keys.borrow_mut();
        if let Some((.., key)) = known.iter().find(|(start, name, _)| *start == bytes.start && name == written) {
            return key.clone();
        }
        let key = answer_key::find(&self.language.parse(&self.text, self.mode).unwrap_or_default(), bytes, written);
        known.truncate(MOST_KEPT);
        known.push((bytes.start, written.clone(), key.clone()));
        key
    }

    /// What to tell an author whose code does not compile, when the compiler has nothing better.
    pub fn syntax_help(&self) -> String {
        let language = if self.language == Language::Rhai { "Rhai" } else { "Python" };
        match self.mode {
            Mode::Template => {
                format!("text in braces is {language}; write `{{{{` and `}}}}` for the braces themselves")
            }
            Mode::Expression => format!("this is {language} that must end in an expression"),
            Mode::Statements => format!("this is a block of {language}"),
        }
    }
}

impl Language {
    /// The syntax tree of some code, to study it. Rhai comes as the Python that is nearest in meaning.
    pub fn parse(self, text: &str, mode: Mode) -> Result<Vec<python::ast::Stmt>, CompileError> {
        match self {
            Self::Python => python::parse(text, mode),
            Self::Rhai => rhai::parse(text, mode),
        }
    }

    /// Whether a template is its own result.
    pub fn is_plain_template(self, text: &str) -> bool {
        match self {
            Self::Python => python::is_plain_template(text),
            Self::Rhai => !text.contains(['{', '}']),
        }
    }
}

/// Compiles each distinct text once.
#[derive(Default)]
pub struct Compiler {
    rhai: rhai::Compiler,
    programs: RefCell<OrderedMap<(Str, Mode, Language), Compiled>>,
    bytes: Cell<usize>,
}

impl Compiler {
    /// Rule code can make new templates in every decision, so the cache is emptied when it holds this much text.
    const CACHED_BYTES: usize = 256 << 10;

    fn compile(&self, code: &Code) -> Compiled {
        let key = (code.text.clone(), code.mode, code.language);
        if let Some(compiled) = self.programs.borrow().get(&key) {
            return compiled.clone();
        }
        let compiled = match code.language {
            Language::Python => python::compile(&code.text, code.mode),
            Language::Rhai => self.rhai.compile(&code.text, code.mode),
        };
        let compiled = compiled.map_err(Rc::new);
        if self.bytes.replace(self.bytes.get() + code.text.len() + 32) > Self::CACHED_BYTES {
            self.programs.take();
            self.bytes.set(0);
        }
        self.programs.borrow_mut().insert(key, compiled.clone());
        compiled
    }
}

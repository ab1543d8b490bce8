//! Hands out the block that was freed last.
//!
//! A decision makes a few hundred small objects and frees them all. A general allocator spreads the next decision's
//! over fresh memory, which pushes the rules out of the processor's caches. On two real sites' rules, `decide --jobs`
//! takes 11 to 12% longer without this under WASI, and 4% longer natively.

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;
use std::ptr;

#[cfg(not(target_family = "wasm"))]
const GENERAL: mimalloc::MiMalloc = mimalloc::MiMalloc;
#[cfg(target_family = "wasm")]
const GENERAL: std::alloc::System = std::alloc::System;

/// The alignment of every kept block, and the step between small sizes.
const STEP: usize = 16;
/// Above this, sizes double.
const SMALL: usize = 1 << 10;
const LARGEST: usize = 1 << 14;
const SHELVES: usize = SMALL / STEP + (LARGEST / SMALL).ilog2() as usize;
const BYTES_A_SHELF: usize = 32 << 10;

/// Free blocks of one size, each holding the address of the next.
struct Shelf {
    first: Cell<*mut u8>,
    bytes: Cell<usize>,
}

thread_local! {
    static FREE: [Shelf; SHELVES] =
        const { [const { Shelf { first: Cell::new(ptr::null_mut()), bytes: Cell::new(0) } }; SHELVES] };
}

/// The shelf, if any, and what to ask of the general allocator.
#[inline]
fn place(layout: Layout) -> (usize, Layout) {
    let (shelf, size) = match layout.size() {
        _ if layout.align() > STEP => return (SHELVES, layout),
        size @ 1..=SMALL => ((size - 1) / STEP, ((size - 1) / STEP + 1) * STEP),
        size @ 1..=LARGEST => (SMALL / STEP + ((size - 1) / SMALL).ilog2() as usize, size.next_power_of_two()),
        _ => return (SHELVES, layout),
    };
    // SAFETY: `STEP` is a power of two, and the size is at most `LARGEST`.
    (shelf, unsafe { Layout::from_size_align_unchecked(size, STEP) })
}

pub struct Recycler;

// SAFETY: every block comes from `GENERAL` with the layout that `place` gives, and goes back with it. A block on a
// shelf has no other owner, and is large and aligned enough for an address.
unsafe impl GlobalAlloc for Recycler {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let (shelf, layout) = place(layout);
        FREE.with(|free| match free.get(shelf) {
            Some(Shelf { first, bytes }) if !first.get().is_null() => {
                bytes.set(bytes.get() - layout.size());
                first.replace(unsafe { first.get().cast::<*mut u8>().read() })
            }
            _ => unsafe { GENERAL.alloc(layout) },
        })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let (shelf, layout) = place(layout);
        FREE.with(|free| match free.get(shelf) {
            Some(Shelf { first, bytes }) if bytes.get() < BYTES_A_SHELF => {
                bytes.set(bytes.get() + layout.size());
                unsafe { block.cast::<*mut u8>().write(first.replace(block)) }
            }
            _ => unsafe { GENERAL.dealloc(block, layout) },
        });
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let wanted = unsafe { Layout::from_size_align_unchecked(size, layout.align()) };
        match (place(layout).0, place(wanted).0) {
            (SHELVES, SHELVES) => unsafe { GENERAL.realloc(block, layout, size) },
            (old, new) if old == new => block,
            _ => unsafe {
                let moved = self.alloc(wanted);
                if !moved.is_null() {
                    ptr::copy_nonoverlapping(block, moved, layout.size().min(size));
                    self.dealloc(block, layout);
                }
                moved
            },
        }
    }
}

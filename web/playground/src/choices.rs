//! What the user has chosen in a panel, which must outlive the panel.

use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;

use yew::prelude::*;

thread_local!(static CHOICES: RefCell<Vec<(&'static str, Rc<dyn Any>)>> = RefCell::default());

/// As `use_state`, but the next component that uses this `name` starts with the value that this one left.
#[hook]
pub fn use_choice<T: Clone + Default + 'static>(name: &'static str) -> UseStateHandle<T> {
    let left = || CHOICES.with_borrow(|all| all.iter().find(|(own, _)| *own == name)?.1.downcast_ref().cloned());
    let choice: UseStateHandle<T> = use_state(|| left().unwrap_or_default());
    CHOICES.with_borrow_mut(|all| {
        all.retain(|(own, _)| *own != name);
        all.push((name, Rc::new((*choice).clone())));
    });
    choice
}

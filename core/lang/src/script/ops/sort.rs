//! A stable sort that uses only `<`, and stops at the first comparison that raises.

use allot_base::prelude::*;

use super::basic::scan;
use super::iterate::entries_of;
use super::{call, compare};
use crate::value::{Args, Dict, Operator, Outcome, Runtime, Value};

/// `sorted(items, key=key, reverse=reverse)`.
pub fn sort(rt: &mut Runtime, items: Vec<Value>, key: Option<&Value>, reverse: bool) -> Outcome<Vec<Value>> {
    let keys = key.filter(|key| !key.is_none()).map(|key| {
        rt.allocate_items(items.len())?;
        items.iter().map(|item| call(rt, key, Args::of(core::slice::from_ref(item)))).collect::<Outcome<Vec<_>>>()
    });
    let keys = keys.transpose()?;
    let mut order: Vec<usize> = (0..items.len()).collect();
    // Reversing before and after keeps equal items in their first order.
    if reverse {
        order.reverse();
    }
    Sorter { rt, keys: keys.as_ref().unwrap_or(&items) }.sort(&mut order)?;
    if reverse {
        order.reverse();
    }
    Ok(order.into_iter().map(|index| items[index].clone()).collect())
}

struct Sorter<'a> {
    rt: &'a mut Runtime,
    keys: &'a [Value],
}

impl Sorter<'_> {
    fn less(&mut self, left: usize, right: usize) -> Outcome<bool> {
        self.rt.step(1)?;
        compare(self.rt, Operator::Less, &self.keys[left], &self.keys[right])
    }

    fn sort(&mut self, order: &mut [usize]) -> Outcome<()> {
        if order.len() < 64 {
            return self.sort_short(order);
        }
        let middle = order.len() / 2;
        self.sort(&mut order[..middle])?;
        self.sort(&mut order[middle..])?;
        if !self.less(order[middle], order[middle - 1])? {
            return Ok(());
        }
        scan(self.rt, order.len())?;
        let (mut right, mut place) = (middle, 0);
        for left in Vec::from(&order[..middle]) {
            while right < order.len() && self.less(order[right], left)? {
                order[place] = order[right];
                (right, place) = (right + 1, place + 1);
            }
            order[place] = left;
            place += 1;
        }
        Ok(())
    }

    /// Compares the same pairs as CPython does, so that errors and partial orders come out the same.
    fn sort_short(&mut self, order: &mut [usize]) -> Outcome<()> {
        let [first, second, ..] = *order else { return Ok(()) };
        let (descending, mut run) = (self.less(second, first)?, 2);
        while run < order.len() && self.less(order[run], order[run - 1])? == descending {
            run += 1;
        }
        if descending {
            order[..run].reverse();
        }
        for next in run..order.len() {
            let (mut low, mut high) = (0, next);
            while low < high {
                let middle = low + (high - low) / 2;
                if self.less(order[next], order[middle])? { high = middle } else { low = middle + 1 }
            }
            order[low..=next].rotate_right(1);
        }
        Ok(())
    }
}

pub(crate) fn most_common(rt: &mut Runtime, counter: &Dict, args: Args) -> Outcome {
    static BY_COUNT: crate::value::Function = crate::value::Function {
        name: "count",
        call: |_, args| Ok(if let [Value::Tuple(pair)] = args.positional { pair[1].clone() } else { Value::None }),
    };
    let ([], [most]) = args.bind("most_common", [], ["n"])?;
    let pairs = entries_of(rt, counter)?.into_iter().map(|(key, count)| rt.tuple([key.into_value(), count]));
    let pairs = pairs.collect::<Outcome<_>>()?;
    let mut ranked = sort(rt, pairs, Some(&Value::Function(&BY_COUNT)), true)?;
    if let Some(most) = most.filter(|most| !most.is_none()) {
        ranked.truncate(super::convert::to_size(super::convert::to_int(rt, most)?));
    }
    rt.list(ranked)
}

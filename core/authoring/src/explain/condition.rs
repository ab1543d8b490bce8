//! Finds the test that decided a condition, and says it with the values on both sides.

use core::cmp::Ordering;
use core::ops::Range;

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_engine::decide::ObservedValue;
use allot_engine::galaxy::version;
use allot_lang::script::Code;
use allot_model::job::Job;

use super::outline::{Assignment, Guard, Outline, Shape, Term};
use super::parameters::{self, shown};
use super::wording;

const MOST_REASONS: usize = 8;
/// Variables followed back and operands looked at, in all. It also bounds the depth.
const MOST_STEPS: usize = 150;

/// Why `code` came out as it did, each reason with the bytes that it is about.
pub(super) fn reasons(code: &Code, seen: &[ObservedValue], job: &Job) -> Vec<(Range<u32>, String)> {
    let outline = super::python::outline(code);
    let mut search = Search { text: &code.text, outline: &outline, seen, job, reasons: Vec::new(), steps: 0 };
    if let Some(result) = &outline.result {
        search.explain(result, seen.len());
    }
    search.reasons
}

/// A moment in the run is the number of observations made by then.
type Moment = usize;

struct Search<'a> {
    text: &'a str,
    outline: &'a Outline,
    seen: &'a [ObservedValue],
    job: &'a Job,
    reasons: Vec<(Range<u32>, String)>,
    steps: usize,
}

impl<'a> Search<'a> {
    /// Says why `term`, as last evaluated before `before`, had the truth that it had.
    fn explain(&mut self, term: &'a Term, before: Moment) {
        if !self.may_go_on() {
            return;
        }
        let Some((now, seen)) = self.last(term, before) else {
            return match term.is_literal() {
                true => self.say(term, format!("it is written as `{}`", self.source(term))),
                false => self.missing_parameters(term, before),
            };
        };
        match &term.shape {
            Shape::Not(inner) => self.explain(inner, now),
            // One operand settled it, and that was the last to run; or else all of them did.
            Shape::And(operands) | Shape::Or(operands) => {
                let is_settled_by_one = matches!(term.shape, Shape::And(_)) != seen.truth;
                let settling = operands.iter().find(|operand| self.truth(operand, now) == Some(seen.truth));
                match settling.filter(|_| is_settled_by_one) {
                    Some(operand) => self.explain(operand, now),
                    None => operands.iter().for_each(|operand| self.explain(operand, now)),
                }
            }
            Shape::Compare(operands, symbols) => self.comparison(term, operands, symbols, now, seen.truth),
            Shape::Conditional(parts) => {
                let branch = &parts[if self.truth(&parts[0], now) == Some(true) { 1 } else { 2 }];
                self.explain(if branch.is_literal() { &parts[0] } else { branch }, now);
            }
            Shape::Name(name) if self.variable(name, now, seen.truth) => {}
            Shape::Call(name, receiver, arguments)
                if self.call(term, name, receiver.is_some(), arguments, now, seen) => {}
            Shape::Each(..) if !seen.truth => self.each(term, now, true),
            _ => {
                let inputs = if let Shape::Call(..) = term.shape { self.inputs(term, now) } else { String::new() };
                self.say(term, format!("`{}` is {}{inputs}", self.source(term), seen.shown));
                self.missing_parameters(term, now);
            }
        }
    }

    fn comparison(&mut self, whole: &'a Term, operands: &'a [Term], symbols: &[&str], now: Moment, held: bool) {
        let number = |index: usize| self.data(&operands[index], now)?.as_f64();
        // In a chain such as `1 < x < 5`, the first link that fails; if that cannot be told, the last.
        let fails = |&link: &usize| {
            let order = number(link).zip(number(link + 1)).and_then(|(left, right)| left.partial_cmp(&right));
            order.is_some_and(|order| !holds(symbols[link], order))
        };
        let Some(link) = (0..symbols.len()).find(fails).or(symbols.len().checked_sub(1)) else { return };
        let (mut left, mut right, mut symbol) = (&operands[link], &operands[link + 1], symbols[link]);
        if left.is_literal() && !symbol.ends_with("in") {
            (left, right, symbol) = (right, left, mirrored(symbol));
        }
        let (is_negated, words) = match symbol {
            "==" | "is" => (false, ""),
            "!=" | "is not" => (true, ""),
            "in" => (false, "in "),
            "not in" => (true, "in "),
            "<" => (false, "below "),
            ">=" => (true, "below "),
            ">" => (false, "above "),
            _ => (true, "above "),
        };
        let relation = format!("{}{words}", if held == is_negated { "not " } else { "" });
        let message = match (left.is_literal(), relation.is_empty() && right.is_literal()) {
            (true, _) => format!("{} is {relation}{}", self.value(left, now), self.named_value(right, now)),
            (_, true) => format!("`{}` is {}", self.source(left), self.value(left, now)),
            _ => {
                let relation = if relation.is_empty() { "as is ".into() } else { relation };
                let (source, value) = (self.source(left), self.value(left, now));
                format!("`{source}` is {value}, {relation}{}", self.named_value(right, now))
            }
        };
        self.say(whole, message);
        if symbol.ends_with("in") {
            self.missing_key(whole, right, left, now);
        }
        self.missing_parameters(whole, now);
    }

    /// Follows a variable back to what set it, or to what kept it from being set. False if the code never assigns it.
    fn variable(&mut self, name: &str, now: Moment, truth: bool) -> bool {
        let before = self.reasons.len();
        let last = self.last_assignment(name, now);
        if let Some(last) = last.filter(|last| !last.value.is_literal()) {
            self.explain(&last.value, now);
        }
        let could_differ = |it: &&Assignment| it.name == name && self.literal_truth(&it.value) != Some(truth);
        let follows_last = |it: &&Assignment| {
            last.is_none_or(|last| last.value.is_literal() || last.value.range.end <= it.value.range.start)
        };
        let others: Vec<_> = self.outline.assignments.iter().filter(could_differ).filter(follows_last).collect();
        for other in others {
            match other.guards.iter().find(|guard| !self.passed(guard, now)) {
                Some(Guard::Test(test, _)) => self.explain_each_time(test, now),
                Some(Guard::Raised(_)) => {}
                None => self.missing_parameters(&other.value, now),
            }
        }
        match last.filter(|_| self.reasons.len() == before).and_then(|last| last.guards.last()) {
            Some(Guard::Test(test, _)) => self.explain(test, now),
            Some(Guard::Raised(attempted)) if let Some(failed) = self.first_unfinished(attempted, now) => {
                self.say(failed, format!("`{}` raised an exception, which the code caught", self.source(failed)));
            }
            _ => {}
        }
        self.reasons.len() > before
    }

    /// Whether the call is of a function whose result can be put in better words than its value.
    fn call(
        &mut self,
        whole: &'a Term,
        name: &str,
        is_method: bool,
        arguments: &'a [Term],
        now: Moment,
        seen: &ObservedValue,
    ) -> bool {
        let last_argument = arguments.last().and_then(|last| self.data(last, now));
        match (name, arguments) {
            ("bool", [inner]) => self.explain(inner, now),
            ("any" | "all", [each @ Term { shape: Shape::Each(..), .. }]) => self.each(each, now, !seen.truth),
            ("isinstance", [value, class]) => {
                let (source, shown, not) =
                    (self.source(value), self.value(value, now), if seen.truth { "" } else { "not " });
                self.say(whole, format!("`{source}` is {shown}, {not}a {}", self.source(class)));
                self.missing_parameters(value, now);
            }
            (_, [_, _])
                if name.starts_with("tool_version_")
                    && let Some(Data::Str(other)) = last_argument =>
            {
                let own = self.job.tool.version();
                let order = ["below", "the same as", "above"][(version::compare(own, other) as i8 + 1) as usize];
                self.say(whole, format!("version {own} is {order} {other}"));
            }
            ("job_args_match", _)
                if let Some(wanted @ Data::Map(_)) = last_argument
                    && !seen.truth =>
            {
                parameters::mismatches(&self.job.params, wanted).into_iter().for_each(|it| self.say(whole, it));
            }
            _ => return !is_method && self.variable(name, now, seen.truth),
        }
        true
    }

    /// Why a comprehension's elements had one truth, or why it had none.
    fn each(&mut self, whole: &'a Term, now: Moment, were_false: bool) {
        let Shape::Each(iterable, filters, element) = &whole.shape else { return };
        let before = self.reasons.len();
        match self.last(element, now) {
            Some(_) if were_false => self.explain_each_time(element, now),
            Some(_) => self.explain(element, now),
            None => filters.iter().for_each(|filter| self.explain_each_time(filter, now)),
        }
        if self.reasons.len() == before {
            self.say(iterable, format!("`{}` has nothing in it", self.source(iterable)));
        }
    }

    fn explain_each_time(&mut self, test: &'a Term, before: Moment) {
        const MOST_TIMES: usize = 3;
        let moments = (0..before).filter(|&moment| self.seen[moment].range == test.range);
        for moment in moments.take(MOST_TIMES).collect::<Vec<_>>() {
            self.explain(test, moment + 1);
        }
    }

    /// Reports the first lookup behind `term` that asked for a key which is not there.
    fn missing_parameters(&mut self, term: &'a Term, now: Moment) {
        let before = self.reasons.len();
        let assigned = if let Shape::Name(name) = &term.shape { self.last_assignment(name, now) } else { None };
        for part in assigned.map_or_else(|| term.parts(), |assignment| vec![&assignment.value]) {
            if self.reasons.len() == before && self.may_go_on() {
                self.missing_parameters(part, self.last(part, now).map_or(now, |(moment, _)| moment));
            }
        }
        if let (Shape::Lookup(parts), true) = (&term.shape, self.reasons.len() == before) {
            self.missing_key(term, &parts[0], &parts[1], now);
        }
    }

    fn missing_key(&mut self, whole: &'a Term, container: &'a Term, key: &'a Term, now: Moment) {
        let Some((mut path, key)) = self.parameter_path(container, now).zip(self.data(key, now).and_then(Data::as_str))
        else {
            return;
        };
        path.push(key.into());
        parameters::missing(&self.job.params, &path).into_iter().for_each(|message| self.say(whole, message));
    }

    /// The keys that lead from the job's parameters to `term`'s value, if that is where it came from.
    fn parameter_path(&mut self, term: &'a Term, now: Moment) -> Option<Vec<Str>> {
        match &term.shape {
            _ if !self.may_go_on() => None,
            Shape::Call(name, ..) if ["get_param_values", "params_from_strings"].contains(&name.as_str()) => {
                Some(Vec::new())
            }
            Shape::Name(name) => {
                let value = &self.last_assignment(name, now)?.value;
                self.parameter_path(value, self.last(value, now)?.0)
            }
            Shape::Or(operands) => self.parameter_path(operands.first()?, now),
            Shape::Lookup(parts) => {
                let key = self.data(&parts[1], now)?.as_str()?;
                Some([self.parameter_path(&parts[0], now)?, vec![key.into()]].concat())
            }
            _ => None,
        }
    }

    /// The observation, and the moment at which it was made.
    fn last(&self, term: &Term, before: Moment) -> Option<(Moment, &'a ObservedValue)> {
        self.seen[..before].iter().enumerate().rfind(|(_, seen)| seen.range == term.range)
    }

    /// Literals are not observed, so an assignment of one is taken to have run if its guards let it.
    fn last_assignment(&self, name: &str, now: Moment) -> Option<&'a Assignment> {
        self.outline.assignments.iter().rfind(|assignment| {
            let has_run = || match assignment.value.is_literal() {
                true => assignment.guards.iter().all(|guard| self.passed(guard, now)),
                false => self.last(&assignment.value, now).is_some(),
            };
            assignment.name == name && has_run()
        })
    }

    fn passed(&self, guard: &Guard, now: Moment) -> bool {
        match guard {
            Guard::Test(test, wanted) => {
                let was_seen = || self.seen[..now].iter().any(|seen| seen.range == test.range && seen.truth == *wanted);
                self.literal_truth(test) == Some(*wanted) || was_seen()
            }
            Guard::Raised(attempted) => self.first_unfinished(attempted, now).is_some(),
        }
    }

    fn first_unfinished<'t>(&self, terms: &'t [Term], now: Moment) -> Option<&'t Term> {
        terms.iter().find(|term| !term.is_literal() && self.last(term, now).is_none())
    }

    fn truth(&self, term: &Term, before: Moment) -> Option<bool> {
        self.literal_truth(term).or_else(|| Some(self.last(term, before)?.1.truth))
    }

    fn literal_truth(&self, term: &Term) -> Option<bool> {
        let Shape::Constant(Some(data)) = &term.shape else { return None };
        let is_empty = matches!(
            (data.as_str(), data.as_list(), data.as_map()),
            (Some(""), ..) | (_, Some([]), _) | (.., Some([]))
        );
        Some(!is_empty && !matches!(data, Data::Null | Data::Bool(false)) && data.as_f64() != Some(0.0))
    }

    fn data(&self, term: &'a Term, before: Moment) -> Option<&'a Data> {
        if let Shape::Constant(data) = &term.shape { data.as_ref() } else { self.last(term, before)?.1.data.as_ref() }
    }

    fn value(&self, term: &Term, before: Moment) -> String {
        match (&term.shape, self.last(term, before)) {
            (Shape::Constant(Some(text @ Data::Str(_))), _) => shown(text),
            (Shape::Constant(_), _) | (_, None) => self.source(term),
            (_, Some((_, seen))) => seen.shown.clone(),
        }
    }

    /// "5" for a literal; "`limit` (5)" for anything else.
    fn named_value(&self, term: &Term, before: Moment) -> String {
        let value = self.value(term, before);
        if term.is_literal() || value == self.source(term) {
            value
        } else {
            format!("`{}` ({value})", self.source(term))
        }
    }

    /// The plain values that went into a call.
    fn inputs(&self, call: &'a Term, now: Moment) -> String {
        let plain = call.parts().into_iter().filter(|part| !part.is_literal() && self.data(part, now).is_some());
        let each: Vec<_> =
            plain.take(2).map(|part| format!("`{}` is {}", self.source(part), self.value(part, now))).collect();
        if each.is_empty() { String::new() } else { format!(", as {}", each.join(" and ")) }
    }

    fn source(&self, term: &Term) -> String {
        wording::one_line(self.text.get(term.range.start as usize..term.range.end as usize).unwrap_or_default(), 120)
    }

    fn may_go_on(&mut self) -> bool {
        self.steps += 1;
        self.steps <= MOST_STEPS
    }

    fn say(&mut self, term: &Term, message: String) {
        if self.reasons.len() < MOST_REASONS && self.reasons.iter().all(|(_, said)| *said != message) {
            self.reasons.push((term.range.clone(), message));
        }
    }
}

fn holds(symbol: &str, order: Ordering) -> bool {
    match symbol {
        "<" => order.is_lt(),
        "<=" => order.is_le(),
        ">" => order.is_gt(),
        ">=" => order.is_ge(),
        "==" => order.is_eq(),
        "!=" => order.is_ne(),
        _ => true,
    }
}

fn mirrored(symbol: &str) -> &str {
    match symbol {
        "<" => ">",
        "<=" => ">=",
        ">" => "<",
        ">=" => "<=",
        other => other,
    }
}

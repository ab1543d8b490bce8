//! A made-up server, for a job whose `answers` have `$host: idle`: every query gives no rows and every count is 0.
//! With `$host: {rows: [...]}`, every query gives those rows instead.

use core::cell::RefCell;

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_model::job::Job;

use crate::protocol::{Answer, Host, Offer, Question};

pub const KEY: &str = "$host";
const LONGEST_NAME: usize = 200;

/// The entry of `answers` that stands for a server with these rows.
pub fn answer(rows: Vec<Data>) -> (Str, Data) {
    (KEY.into(), if rows.is_empty() { "idle".into() } else { Data::map([("rows", Data::list(rows))]) })
}

/// What every query gives, if the job has a made-up server.
pub fn rows(job: &Job) -> Option<&[Data]> {
    let (_, server) = job.answers.iter().find(|(key, _)| key == KEY)?;
    if server.as_str() == Some("idle") { Some(&[]) } else { server.get("rows")?.as_list() }
}

pub(super) struct Server {
    rows: Rc<[Data]>,
    /// By handle: how code came by the object, and whether it is true.
    objects: RefCell<Vec<(String, bool)>>,
    offer: Offer,
}

impl Server {
    pub fn of(job: &Job) -> Option<Self> {
        Some(Self { rows: rows(job)?.into(), objects: RefCell::default(), offer: Offer::default() })
    }

    fn object(&self, mut name: String, is_true: bool) -> Data {
        name.truncate(name.floor_char_boundary(LONGEST_NAME));
        let mut objects = self.objects.borrow_mut();
        objects.push((name, is_true));
        Data::map([("$handle", Data::Int(objects.len() as i64 - 1))])
    }

    fn known(&self, handle: &Data) -> (String, bool) {
        let index = handle.get("$handle").and_then(Data::as_f64);
        index.and_then(|index| self.objects.borrow().get(index as usize).cloned()).unwrap_or_default()
    }

    fn member(&self, of: &Data, name: &str) -> Data {
        self.object([&self.known(of).0, ".", name].concat(), !self.rows.is_empty())
    }

    fn count(&self) -> Data {
        Data::Int(self.rows.len() as i64)
    }

    fn call(&self, of: &Data, method: &str) -> Data {
        match method {
            // SQLAlchemy's `func.count()` is part of a query, not its result.
            "count" | "scalar" | "scalar_one" if !self.known(of).0.ends_with("func") => self.count(),
            "all" | "fetchall" => Data::List(self.rows.clone()),
            "first" | "fetchone" | "one_or_none" => self.rows.first().cloned().unwrap_or_default(),
            _ => self.member(of, method),
        }
    }

    /// A comparison may be part of a query too, so it gives an object. In it, the server's side counts as 0.
    fn operate(&self, symbol: &str, operands: &[Data]) -> Data {
        let number = |index: usize| operands.get(index).and_then(Data::as_f64);
        let (left, right) = (number(0).unwrap_or(0.0), number(1).unwrap_or(0.0));
        let has_number = number(0).or(number(1)).is_some();
        let is_true = match symbol {
            "len" => return self.count(),
            "in" | "isinstance" => return Data::Bool(false),
            "==" => has_number && left == right,
            "!=" => !has_number || left != right,
            "<" => left < right,
            "<=" => left <= right,
            ">" => left > right,
            ">=" => left >= right,
            _ => false,
        };
        self.object(symbol.into(), is_true)
    }
}

impl Host for Server {
    fn ask(&self, question: &Question) -> Answer {
        Answer::Value(match question {
            Question::Root { name } => self.object(name.to_string(), true),
            Question::Import { module, member } => self.object(member.as_ref().unwrap_or(module).to_string(), true),
            Question::Attribute { of, name } => self.member(of, name),
            Question::Call { method: Some(method), .. } if method.starts_with("__") => {
                return Answer::Refuse("a made-up server has no value to convert".into());
            }
            Question::Call { of, method, .. } => self.call(of, method.as_deref().unwrap_or("call")),
            Question::Item { of, .. } => self.member(of, "item"),
            Question::Operator { symbol, operands } => self.operate(symbol, operands),
            Question::Truth { of } => Data::Bool(self.known(of).1),
            Question::Text { of, .. } => format!("<{}>", self.known(of).0).as_str().into(),
            Question::Iterate { .. } => Data::List(self.rows.clone()),
            Question::Next { .. } => Data::list([]),
            Question::Enter { of } => of.clone(),
            _ => Data::Null,
        })
    }

    fn offer(&self) -> &Offer {
        &self.offer
    }
}

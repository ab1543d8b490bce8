//! The classes `date`, `time` and `datetime`, and their methods.

use allot_base::prelude::*;

use super::calendar::{self, DAY, END, FIELDS, SECOND, UNIX_EPOCH};
use super::delta::{Delta, delta};
use super::reading::{Kind, Moment};
use super::zone::Zone;
use super::{read, write};
use crate::script::modules::collections::named_tuple;
use crate::script::modules::support::{closure, is_among, left_out, left_out_attribute, text_argument};
use crate::script::{access, ops};
use crate::value::{Args, Class, Object, Operator, Outcome, Raised, Runtime, Value, exceptions};

pub static DATE: Class = Class::new("datetime", "date")
    .constructed_by(|rt, args| construct(rt, Kind::Date, args))
    .with_members(|rt, name| class_member(rt, Kind::Date, name));
pub static TIME: Class = Class::new("datetime", "time")
    .constructed_by(|rt, args| construct(rt, Kind::Time, args))
    .with_members(|rt, name| class_member(rt, Kind::Time, name));
pub static DATETIME: Class = Class::new("datetime", "datetime")
    .extending(&DATE)
    .constructed_by(|rt, args| construct(rt, Kind::Both, args))
    .with_members(|rt, name| class_member(rt, Kind::Both, name));
static METHOD: Class = Class::builtin("builtin_function_or_method");

impl Kind {
    fn class(self) -> &'static Class {
        [&DATE, &TIME, &DATETIME][self as usize]
    }
}

fn construct(rt: &mut Runtime, kind: Kind, args: Args) -> Outcome {
    let mut required = FIELDS[..3].iter().enumerate().filter(|_| kind != Kind::Time);
    if let Some((index, name)) =
        required.find(|(at, name)| *at >= args.positional.len() && args.keyword(name).is_none())
    {
        return Err(Raised::type_error(format!("function missing required argument '{name}' (pos {})", index + 1)));
    }
    Moment { kind, reading: 0, zone: None }.replace(rt, args)
}

fn class_member(rt: &mut Runtime, kind: Kind, name: &str) -> Option<Value> {
    const METHODS: [&str; 3] = [
        "today fromtimestamp fromordinal fromisoformat strftime isoformat",
        "fromisoformat strftime isoformat",
        "today fromtimestamp fromordinal fromisoformat strftime isoformat now utcnow utcfromtimestamp combine strptime",
    ];
    match name {
        "min" | "max" => Moment::new(kind, if name == "min" { 0 } else { END - 1 }, None).made(rt).ok(),
        _ if is_among(METHODS[kind as usize], name) => {
            let name = Str::from(name);
            closure(rt, &METHOD, move |rt, args| class_method(rt, kind, &name, args)).ok()
        }
        _ => left_out(rt, kind.class().name, "fromisocalendar resolution", name),
    }
}

fn class_method(rt: &mut Runtime, kind: Kind, name: &str, args: Args) -> Outcome {
    let (since_epoch, zone) = match name {
        "today" | "now" | "utcnow" => {
            let ([], [zone]) = args.bind(name, [], ["tz"])?;
            let now = rt.now.ok_or_else(|| Raised::unsupported("reading the clock here; give the job a `now`"))?;
            (i128::from(now), zone)
        }
        "fromtimestamp" | "utcfromtimestamp" => {
            let ([seconds], [zone]) = args.bind(name, ["timestamp"], ["tz"])?;
            let (fraction, seconds) = libm::modf(ops::to_float(rt, seconds)?);
            (i128::from(ops::float_to_int(seconds)?) * i128::from(SECOND) + libm::rint(fraction * 1e6) as i128, zone)
        }
        "fromordinal" => {
            let day = ops::to_int(rt, &args.exactly::<1>(name)?[0])?;
            ((i128::from(day) - 1) * i128::from(DAY) - i128::from(UNIX_EPOCH), None)
        }
        "fromisoformat" => {
            let text = text_argument(name, &args.exactly::<1>(name)?[0])?;
            rt.step(text.len())?;
            return read::iso(kind, text)?.made(rt);
        }
        "strptime" => {
            let [text, format] = args.exactly(name)?;
            let (text, format) = (text_argument(name, text)?, text_argument(name, format)?);
            rt.step(text.len() + format.len())?;
            return read::formatted(text, format)?.made(rt);
        }
        "combine" => return combine(rt, args),
        _ => {
            let [moment, positional @ ..] = args.positional else {
                return Err(Raised::type_error(format!("unbound method {name}() needs an argument")));
            };
            return access::call_method(rt, moment, name, Args { positional, ..args });
        }
    };
    let zone = Zone::from_argument(zone)?;
    let reading = since_epoch + i128::from(UNIX_EPOCH + zone.as_ref().map_or(0, |zone| zone.offset));
    Moment::new(kind, within_calendar(reading).ok_or_else(|| Raised::value_error("year is out of range"))?, zone)
        .made(rt)
}

fn combine(rt: &mut Runtime, args: Args) -> Outcome {
    let ([date, time], [zone]) = args.bind("combine", ["date", "time"], ["tzinfo"])?;
    match (date.downcast::<Moment>(), time.downcast::<Moment>()) {
        (Some(date), Some(time)) if date.kind != Kind::Time && time.kind == Kind::Time => {
            let zone = if zone.is_some() { Zone::from_argument(zone)? } else { time.zone.clone() };
            Moment::new(Kind::Both, date.reading / DAY * DAY + time.reading, zone).made(rt)
        }
        _ => Err(Raised::type_error("combine() takes a datetime.date and a datetime.time")),
    }
}

fn within_calendar(reading: i128) -> Option<i64> {
    i64::try_from(reading).ok().filter(|reading| (0..END).contains(reading))
}

impl Moment {
    fn made(self, rt: &mut Runtime) -> Outcome {
        rt.object(self)
    }

    fn replace(&self, rt: &mut Runtime, args: Args) -> Outcome {
        const ALL: [&str; 8] = ["year", "month", "day", "hour", "minute", "second", "microsecond", "tzinfo"];
        let name = self.kind.class().name;
        if args.keyword("fold").is_some() {
            return Err(Raised::unsupported(&format!("`fold` in `{name}`")));
        }
        let mut changes = [None; 8];
        match self.kind {
            Kind::Date => changes[..3].copy_from_slice(&args.bind(name, [], [ALL[0], ALL[1], ALL[2]])?.1),
            Kind::Time => {
                changes[3..].copy_from_slice(&args.bind(name, [], [ALL[3], ALL[4], ALL[5], ALL[6], ALL[7]])?.1)
            }
            Kind::Both => changes = args.bind(name, [], ALL)?.1,
        }
        let mut fields = self.fields();
        for (field, change) in fields.iter_mut().zip(changes) {
            *field = change.map_or(Ok(*field), |value| ops::to_int(rt, value))?;
        }
        let zone = if changes[7].is_some() { Zone::from_argument(changes[7])? } else { self.zone.clone() };
        Self::new(self.kind, calendar::join(fields)?, zone).made(rt)
    }

    fn shifted(&self, rt: &mut Runtime, by: i128, zone: Option<Zone>) -> Outcome {
        let reading = within_calendar(i128::from(self.reading) + by);
        let reading = reading.ok_or_else(|| Raised::new(&exceptions::OVERFLOW_ERROR, "date value out of range"))?;
        Self::new(self.kind, reading, zone).made(rt)
    }

    fn strftime(&self, rt: &mut Runtime, format: &str) -> Outcome<String> {
        let longest = 24 + self.zone.as_ref().map_or(0, |zone| zone.name().len());
        rt.allocate(format.matches('%').count().saturating_mul(longest).saturating_add(format.len()))?;
        Ok(write::formatted(self, format))
    }

    fn method(&self, rt: &mut Runtime, name: &str, args: Args) -> Outcome {
        let text = match name {
            "replace" => return self.replace(rt, args),
            "astimezone" => {
                let zone = Zone::from_argument(args.bind(name, [], ["tz"])?.1[0])?.unwrap_or(Zone::UTC);
                return self.shifted(rt, (self.in_utc() + zone.offset - self.reading).into(), Some(zone));
            }
            "strftime" => self.strftime(rt, text_argument(name, args.bind(name, ["format"], [])?.0[0])?)?,
            "isoformat" => {
                let [separator, precision] = match self.kind {
                    Kind::Both => args.bind(name, [], ["sep", "timespec"])?.1,
                    _ => [None, args.bind(name, [], ["timespec"])?.1[0]],
                };
                let [separator, precision] = [separator, precision].map(|text| text.and_then(Value::as_str));
                write::iso(self, separator.unwrap_or("T"), precision.unwrap_or("auto"))?
            }
            _ => return args.exactly(name).and_then(|[]| self.derived(rt, name)),
        };
        rt.string(&text)
    }

    /// The methods that take no arguments.
    fn derived(&self, rt: &mut Runtime, name: &str) -> Outcome {
        match name {
            "date" => Self::new(Kind::Date, self.reading, None).made(rt),
            "time" => Self::new(Kind::Time, self.reading, None).made(rt),
            "timetz" => Self::new(Kind::Time, self.reading, self.zone.clone()).made(rt),
            "weekday" => Ok(calendar::weekday(self.reading).into()),
            "isoweekday" => Ok((calendar::weekday(self.reading) + 1).into()),
            "toordinal" => Ok((self.reading / DAY + 1).into()),
            "timestamp" => Ok(((self.in_utc() - UNIX_EPOCH) as f64 / SECOND as f64).into()),
            "ctime" => rt.string(&write::formatted(self, "%c")),
            "isocalendar" => {
                let week = calendar::iso_week(self.reading);
                named_tuple(rt, "datetime.IsoCalendarDate", "year week weekday", &week)
            }
            "timetuple" => {
                const NAMES: &str = "tm_year tm_mon tm_mday tm_hour tm_min tm_sec tm_wday tm_yday tm_isdst";
                let rest = [calendar::weekday(self.reading), calendar::day_of_year(self.reading) + 1, -1];
                named_tuple(rt, "time.struct_time", NAMES, &[&self.fields()[..6], &rest].concat())
            }
            _ => {
                let answer = self.zone.as_ref().and_then(|zone| zone.call_method(rt, name, Args::default()));
                answer.unwrap_or(Ok(Value::None))
            }
        }
    }

    fn with_moment(&self, rt: &mut Runtime, operator: Operator, other: &Self) -> Option<Outcome> {
        let holds = operator.holds_for(self.in_utc().cmp(&other.in_utc()));
        let verb = match operator {
            Operator::Subtract if self.kind == other.kind && self.kind != Kind::Time => "subtract",
            Operator::Equal | Operator::NotEqual => return None,
            _ => holds.and(Some("compare"))?,
        };
        let (name, other_name) = (self.class().name, other.class().name);
        Some(if self.kind != other.kind {
            Err(Raised::type_error(format!("can't compare datetime.{name} to datetime.{other_name}")))
        } else if self.zone.is_some() != other.zone.is_some() {
            Err(Raised::type_error(format!("can't {verb} offset-naive and offset-aware {name}s")))
        } else {
            holds.map_or_else(|| delta(rt, (self.in_utc() - other.in_utc()).into()), |holds| Ok(holds.into()))
        })
    }
}

impl Object for Moment {
    fn class(&self) -> &'static Class {
        self.kind.class()
    }

    fn attributes(&self) -> &'static [&'static str] {
        &FIELDS[self.kind.fields()]
    }

    fn attribute(&self, rt: &mut Runtime, name: &str) -> Option<Outcome> {
        match self.kind.fields().find(|index| FIELDS[*index] == name) {
            Some(index) => Some(Ok(self.fields()[index].into())),
            None if name == "tzinfo" && self.kind != Kind::Date => {
                Some(self.zone.clone().map_or(Ok(Value::None), |zone| rt.object(zone)))
            }
            None if self.methods().contains(&name) => None,
            None => left_out_attribute(self.class().name, "fold utctimetuple", name)
                .or_else(|| class_member(rt, self.kind, name).map(Ok)),
        }
    }

    fn methods(&self) -> &'static [&'static str] {
        // Those of `date` alone, then of both, then of `time` alone, then of `datetime` alone.
        const ALL: [&str; 17] = [
            "weekday",
            "isoweekday",
            "isocalendar",
            "toordinal",
            "timetuple",
            "ctime",
            "replace",
            "isoformat",
            "strftime",
            "utcoffset",
            "tzname",
            "dst",
            "date",
            "time",
            "timetz",
            "timestamp",
            "astimezone",
        ];
        &ALL[[0..9, 6..12, 0..17][self.kind as usize].clone()]
    }

    fn call_method(&self, rt: &mut Runtime, name: &str, args: Args) -> Option<Outcome> {
        self.methods().contains(&name).then(|| self.method(rt, name, args))
    }

    fn operate(&self, rt: &mut Runtime, operator: Operator, other: &Value, reflected: bool) -> Option<Outcome> {
        if let Some(other) = other.downcast::<Self>() {
            return if reflected { None } else { self.with_moment(rt, operator, other) };
        }
        let Delta(length) = other.downcast().filter(|_| self.kind != Kind::Time)?;
        let length = if self.kind == Kind::Date { length - length.rem_euclid(DAY.into()) } else { *length };
        match operator {
            Operator::Add => Some(self.shifted(rt, length, self.zone.clone())),
            Operator::Subtract if !reflected => Some(self.shifted(rt, -length, self.zone.clone())),
            _ => None,
        }
    }

    fn equals(&self, other: &Value) -> bool {
        let identity = |moment: &Self| (moment.kind, moment.zone.is_some(), moment.in_utc());
        other.downcast::<Self>().map(identity) == Some(identity(self))
    }

    fn hash_code(&self) -> Option<u64> {
        Some(self.in_utc() as u64)
    }

    fn repr(&self, rt: &mut Runtime) -> Outcome<String> {
        let (fields, mut shown) = (self.fields(), self.kind.fields());
        while shown.end > 5 && fields[shown.end - 1] == 0 {
            shown.end -= 1;
        }
        let mut parts: Vec<_> = fields[shown].iter().map(i64::to_string).collect();
        if let Some(zone) = &self.zone {
            parts.push(format!("tzinfo={}", zone.repr(rt)?));
        }
        Ok(format!("datetime.{}({})", self.class().name, parts.join(", ")))
    }

    fn text(&self, _: &mut Runtime) -> Outcome<String> {
        write::iso(self, " ", "auto")
    }

    fn format(&self, rt: &mut Runtime, spec: &str) -> Option<Outcome<String>> {
        Some(self.strftime(rt, spec))
    }
}

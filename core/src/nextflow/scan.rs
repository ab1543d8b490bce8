//! Finds a Nextflow script's processes, and the sizes and labels that each asks for.

use crate::data::Data;
use crate::job::Request;
use crate::prelude::*;
use crate::quantity;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Process {
    pub name: Str,
    pub labels: Vec<Str>,
    pub request: Request,
    /// Size directives that are not plain amounts, and so cannot be shown to the rules.
    pub unread: Vec<Str>,
}

const SECTIONS: [&str; 7] = ["input:", "output:", "when:", "script:", "shell:", "exec:", "stub:"];

/// The processes that a script defines, and those that it includes under another name, as `(alias, original)`.
pub fn scan(script: &str) -> (Vec<Process>, Vec<(Str, Str)>) {
    let code = without_comments_and_scripts(script);
    let mut processes: Vec<Process> = Vec::new();
    let mut in_directives = false;
    for mut line in code.split(['\n', '\r', ';']).map(str::trim) {
        if let Some(header) = line.strip_prefix("process").filter(|rest| rest.starts_with(char::is_whitespace)) {
            let (name, rest) = header.split_once('{').unwrap_or((header, ""));
            if is_name(name.trim()) {
                processes.push(Process { name: name.trim().into(), ..Process::default() });
                (in_directives, line) = (true, rest.trim());
            }
        }
        in_directives &= !SECTIONS.iter().chain(&["workflow ", "def "]).any(|section| line.starts_with(section));
        if let Some(process) = processes.last_mut().filter(|_| in_directives) {
            process.read_directive(line);
        }
    }
    (processes, aliases(&code))
}

pub(super) fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|letter| letter.is_alphanumeric() || matches!(letter, '_' | ':'))
}

fn aliases(code: &str) -> Vec<(Str, Str)> {
    let lists = code.split("include").skip(1).filter_map(|rest| rest.trim_start().strip_prefix('{')?.split('}').next());
    let items = lists.flat_map(|list| list.split([';', '\n']));
    let renamed = items.filter_map(|item| match item.split_whitespace().collect::<Vec<_>>()[..] {
        [original, "as", alias] => Some((alias.into(), original.into())),
        _ => None,
    });
    renamed.collect()
}

/// Drops comments and triple-quoted text, where a line may look like a directive.
fn without_comments_and_scripts(script: &str) -> String {
    const SPANS: [(&str, &str); 6] =
        [("//", "\n"), ("/*", "*/"), ("\"\"\"", "\"\"\""), ("'''", "'''"), ("\"", "\""), ("'", "'")];
    let (mut code, mut rest) = (String::new(), script.trim_start_matches('\u{feff}'));
    while let Some(letter) = rest.chars().next() {
        let mut length = letter.len_utf8();
        match SPANS.iter().find(|(opening, _)| rest.starts_with(opening)) {
            Some((opening, closing)) if opening.len() > 1 => {
                length =
                    rest[opening.len()..].find(closing).map_or(rest.len(), |at| at + opening.len() + closing.len());
                code.push(if *closing == "*/" { ' ' } else { '\n' });
            }
            Some(_) => {
                length += rest[1..].find([letter, '\n']).map_or(0, |at| at + 1);
                code.push_str(&rest[..length]);
            }
            None => code.push(letter),
        }
        rest = &rest[length..];
    }
    code
}

impl Process {
    fn read_directive(&mut self, line: &str) {
        let (name, value) = line.split_at(line.find(|letter: char| !letter.is_alphanumeric()).unwrap_or(line.len()));
        let plain = |text: &str| text.trim_matches([' ', '\t', '\'', '"', '(', ')', '=']).to_owned();
        // Groovy writes `8.GB` and `2.h`.
        let amount = || {
            let text = plain(value);
            let unit = text.rsplit_once('.').filter(|(_, unit)| unit.starts_with(char::is_alphabetic));
            unit.map_or(text.clone(), |(number, unit)| format!("{number}{unit}")).replace(' ', "")
        };
        let number =
            |number: f64| if number as i64 as f64 == number { Data::Int(number as i64) } else { Data::Float(number) };
        let has_unit = amount().ends_with(char::is_alphabetic);
        let (slot, read) = match name {
            _ if value.starts_with(['_', '.']) => return,
            "label" => return self.labels.push(plain(value).into()),
            "cpus" => (&mut self.request.cores, plain(value).parse().ok().map(Data::Int)),
            "memory" => (&mut self.request.mem, quantity::gib(&amount()).ok().filter(|_| has_unit).map(number)),
            "time" => (&mut self.request.walltime, quantity::seconds(&amount()).ok().filter(|_| has_unit).map(number)),
            "accelerator" => {
                let (count, kind) = value.split_once(',').map_or((value, None), |(count, kind)| (count, Some(kind)));
                let kind = kind.map_or(Some("gpu".into()), |kind| kind.trim().strip_prefix("type:").map(plain));
                // On Kubernetes the type names a resource, such as `nvidia.com/gpu`.
                let kind = kind.map(|kind| kind.split(".com").next().unwrap_or_default().to_owned());
                let asked = plain(count).parse::<u32>().ok().zip(kind.filter(|kind| !kind.contains(['$', '.'])));
                (&mut self.request.accelerator, asked.map(|(count, kind)| format!("{kind}:{count}").as_str().into()))
            }
            _ => return,
        };
        match read {
            Some(read) => *slot = read,
            None => self.unread.push(name.into()),
        }
    }
}

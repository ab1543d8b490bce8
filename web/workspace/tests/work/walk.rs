//! Seeded random walks over every action. `ALLOT_WALKS` sets how many.

use allot_core::RuleSet;
use allot_core::source::{self, SourceFile};
use allot_core::suite::Suite;
use allot_workspace::adding::Answers;
use allot_workspace::{Document, File, HeldFile, Id, Kind, Part, Session, Work, Workspace, export, link, saved};

use crate::{RULES, example, incoming};

const STEPS: usize = 40;
const NAMES: [&str; 7] = ["rules.yml", "site.yml", "my site.yml", "a/site.yml", "site.yml.j2", "vars.yml", "tests.yml"];

struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound.max(1)
    }

    fn name(&mut self) -> &'static str {
        NAMES[self.below(NAMES.len())]
    }

    fn file(&mut self, session: &Session) -> Document {
        let files = &session.workspace().files;
        files.get(self.below(files.len())).cloned().unwrap_or_default()
    }

    fn text(&mut self, kind: Kind, name: &str) -> String {
        let number = self.below(3) + 1;
        match kind {
            Kind::Variables => format!("{}: {number}\n", ["cores", "mem"][self.below(2)]),
            Kind::Tests => format!(
                "version: 1\nrules: [gone.yml]\ntests:\n  - {{job: {{tool: t}}, expect: {{cores: {number}}}}}\n"
            ),
            _ if name.ends_with(".j2") => {
                RULES.replace("cores: 1", "cores: {{ cores | default(1) }}, mem: {{ mem | default(9) }} ")
            }
            _ => RULES.replace('1', &number.to_string()),
        }
    }
}

fn act(session: &mut Session, dice: &mut Dice) {
    session.now.gesture += dice.below(2) as u32;
    let Document { id, kind, name, .. } = dice.file(session);
    let history = HeldFile { number: dice.below(3) as u32, name: dice.name().into(), made_up: false };
    match dice.below(20) {
        0..=4 => {
            let file = |_| {
                let (name, kind) =
                    (dice.name(), [Kind::Rules, Kind::Rules, Kind::Variables, Kind::Tests][dice.below(4)]);
                (name, dice.text(kind, name))
            };
            let files: Vec<_> = (0..3).map(file).collect();
            let files: Vec<_> = files.iter().map(|(name, text)| (*name, text.as_str())).collect();
            let answers =
                Answers { keeps_example: Some(dice.below(2) == 0), replaces_copies: Some(dice.below(2) == 0) };
            session.add(&incoming(&files[dice.below(3)..]), answers);
        }
        5 | 6 => session.type_in(Part::File(id), dice.text(kind, &name).into()),
        7 => session.type_in(Part::Job, format!("tool: t{}", dice.below(3)).into()),
        8 => session.replace_job(format!("tool: t\nid: {}", dice.below(3)).into()),
        9 => session.remove(id),
        10 => _ = session.rename(id, dice.name(), kind),
        11 => session.move_file(id, dice.below(7) as isize - 3),
        12 => session.rewrite("it", vec![(id, dice.text(kind, &name).into())]),
        13 => match dice.below(4) {
            0 => session.open_example(&example(), None),
            1 => session.open_example(&example(), Some(history)),
            2 => session.open_example(&Workspace::default(), None),
            _ => session.open_link(&link::decode(&link::encode(session.workspace())).unwrap()),
        },
        14 => {
            let shelved = session.shelf.get(dice.below(session.shelf.len())).cloned();
            shelved.into_iter().for_each(|shelved| _ = session.bring_back(&shelved.thing).unwrap());
        }
        15 => match dice.below(3) {
            0 => session.add_histories(&[history]),
            1 => session.remove_history(history.number),
            _ => session.count_as_loaded((dice.below(2) == 0).then_some(id)),
        },
        16 => {
            let nodes = format!("destinations: {{d: {{nodes: [{{name: n, cores: {}}}]}}}}", dice.below(3) + 1);
            session.set_nodes("d", Document::new(Kind::Listing, "listing.txt", &nodes), &nodes).unwrap();
        }
        17 => _ = session.create(Document::new(Kind::Rules, dice.name(), "tools: {}")).unwrap(),
        18 => _ = session.undo(),
        _ => _ = session.redo(),
    }
}

/// Whether each test passes and what it decides, or nothing if the files cannot be loaded.
fn outcomes(suite: &Document, rules: &[&Document], variables: &[File]) -> Option<Vec<(bool, String)>> {
    let variables: Vec<_> = variables.iter().map(|file| SourceFile::new(&*file.name, &file.text)).collect();
    let (variables, _) = source::read_variables(&variables).ok()?;
    let rules = RuleSet::load(rules.iter().map(|file| source::prepare(&file.name, &file.text, &variables).0).collect());
    let report = Suite::read(SourceFile::new("", &suite.text)).ok()?.run(&rules.ok()?, None);
    Some(report.tests.iter().map(|test| (test.passed, test.decision.headline())).collect())
}

/// Runs each suite as the page does, and as `allot test` does in the exported folder. Gives how many ran.
fn check_export(workspace: &Workspace) -> usize {
    let folder = export::files(workspace);
    let run = |(suite, exported): (&Document, &Document)| {
        let variables: Vec<File> = serde_json::from_str(&workspace.variables()).unwrap();
        let shown = outcomes(suite, &workspace.all(Kind::Rules).collect::<Vec<_>>(), &variables);
        let beside = |path: &allot_core::Str| {
            let path = path.strip_prefix(&"../".repeat(suite.name.matches('/').count())).unwrap();
            folder.iter().find(|file| *file.name == *path).unwrap()
        };
        let named = Suite::read(SourceFile::new("", &exported.text)).unwrap();
        let variables: Vec<_> = named.vars.iter().map(|path| beside(path).file()).collect();
        assert_eq!(shown, outcomes(exported, &named.rules.iter().map(beside).collect::<Vec<_>>(), &variables));
        shown
    };
    workspace.files.iter().zip(&folder).filter(|(file, _)| file.kind == Kind::Tests).filter_map(run).count()
}

fn check(work: &Work) {
    let stored = Work { histories: work.histories.clone(), ..saved::decode(&saved::encode(work)).unwrap() };
    assert_eq!(stored, *work);
    for files in [&work.workspace.files, &work.baseline] {
        for (index, file) in files.iter().enumerate() {
            assert!(
                file.id != Id::default() && files[..index].iter().all(|it| it.id != file.id && it.name != file.name)
            );
        }
    }
    let is_made_up = |held: &HeldFile| held.made_up;
    assert!(
        work.example.is_some()
            || !(work.workspace.files.iter().any(|file| file.made_up) || work.histories.iter().any(is_made_up))
    );
    assert!(work.histories.iter().all(is_made_up) || !work.histories.iter().any(is_made_up));
}

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("ALLOT_WALKS").map_or(20, |walks| walks.parse().unwrap())
}

#[test]
fn undoing_everything_gives_back_the_start_and_the_export_always_agrees() {
    let mut suites_run = 0;
    for seed in seeds() {
        println!("seed {seed}");
        let (mut session, mut dice) = (Session::start(&example(), 1), Dice(seed));
        let start = session.work().clone();
        for _ in 0..STEPS {
            act(&mut session, &mut dice);
            check(session.work());
            suites_run += check_export(session.workspace());
        }
        let (end, steps) = (session.work().clone(), session.steps());
        assert!((0..steps).all(|_| session.undo()));
        assert_eq!(*session.work(), start);
        assert!((0..steps).all(|_| session.redo()));
        assert_eq!(*session.work(), end);
    }
    assert!(suites_run > seeds().count() * STEPS / 4, "only {suites_run} suites ran");
}

#[test]
fn two_tabs_end_alike_and_neither_undoes_what_the_other_typed() {
    for seed in seeds() {
        println!("seed {seed}");
        let (first, mut dice) = (Session::start(&example(), 1), Dice(seed));
        let mut tabs = [Session::resume(first.work().clone(), 2), first];
        let save = |from: &mut Session, to: &mut Session| {
            from.mark_saved();
            to.receive(saved::decode(&saved::encode(from.work())).unwrap());
            check(to.work());
        };
        for _ in 0..STEPS {
            tabs.rotate_left(dice.below(2));
            let [here, there] = &mut tabs;
            act(here, &mut dice);
            check(here.work());
            if dice.below(3) > 0 {
                save(here, there);
            }
        }
        let [here, there] = &mut tabs;
        save(here, there);
        let typed = there.create(Document::new(Kind::Rules, "theirs.yml", "tools: {}")).unwrap();
        save(there, here);
        assert_eq!(here.workspace(), there.workspace());
        while here.steps() > 0 {
            here.undo();
            check(here.work());
            assert_eq!(here.workspace().get(typed), there.workspace().get(typed));
        }
    }
}

use allot_workspace::shelf::{self, Thing};
use allot_workspace::{Kind, Part, Session, saved};

use crate::{RULES, example, id, names, site, text, type_in};

fn other_tab(session: &mut Session) -> Session {
    session.mark_saved();
    Session::resume(saved::decode(&saved::encode(session.work())).unwrap(), 2)
}

fn save(from: &mut Session, to: &mut Session) -> bool {
    from.mark_saved();
    to.receive(saved::decode(&saved::encode(from.work())).unwrap())
}

#[test]
fn typing_is_one_step_until_the_next_gesture() {
    let mut session = site(&[("a.yml", RULES)]);
    for (gesture, typed) in [(1, "a"), (1, "ab"), (2, "abc"), (2, "abcd")] {
        session.now.gesture = gesture;
        type_in(&mut session, "a.yml", typed);
    }
    for expected in ["ab", RULES] {
        assert!(session.undo());
        assert_eq!(text(&session, "a.yml"), expected);
    }
    assert!(session.redo());
    assert_eq!(text(&session, "a.yml"), "ab");
}

#[test]
fn what_changes_nothing_is_no_step() {
    let mut session = site(&[("a.yml", RULES)]);
    session.type_in(Part::Job, "tool: mine".into());
    session.replace_job("tool: made".into());
    session.replace_job("tool: made".into());
    session.move_file(id(&session, "a.yml"), 1);
    session.undo();
    assert_eq!(&*session.workspace().job, "tool: mine");
}

#[test]
fn a_file_is_the_same_under_a_new_name_and_no_other_takes_its_identity() {
    let mut session = site(&[("a.yml", RULES), ("b.yml", RULES)]);
    let first = id(&session, "a.yml");
    assert!(session.rename(first, "b.yml", Kind::Rules).unwrap_err().contains("Another file"));
    session.rename(first, "../c.yml", Kind::Rules).unwrap();
    assert_eq!(id(&session, "c.yml"), first);
    assert_eq!(session.work().as_loaded().rules(), session.workspace().rules());
    session.remove(first);
    session.add(&crate::incoming(&[("c.yml", RULES)]), Default::default());
    assert_ne!(id(&session, "c.yml"), first);
}

#[test]
fn undo_leaves_what_another_tab_did() {
    let mut here = site(&[("a.yml", RULES), ("b.yml", RULES)]);
    here.remove(id(&here, "a.yml"));
    let mut there = other_tab(&mut here);
    type_in(&mut there, "b.yml", "theirs");
    assert!(save(&mut there, &mut here));
    assert_eq!(here.edits_elsewhere(Part::File(id(&here, "b.yml"))), 1);
    assert!(here.undo());
    assert_eq!((names(&here), text(&here, "b.yml")), (vec!["a.yml", "b.yml"], "theirs"));
    // The step before it added the file that the other tab has changed.
    assert!(!here.undo());
    assert_eq!(text(&here, "b.yml"), "theirs");
}

#[test]
fn changes_made_in_two_tabs_at_once_are_joined_or_shelved() {
    let mut here = site(&[("a.yml", RULES), ("b.yml", RULES)]);
    let mut there = other_tab(&mut here);
    type_in(&mut here, "a.yml", "mine");
    type_in(&mut there, "b.yml", "theirs");
    assert!(save(&mut there, &mut here) && here.is_unsaved());
    assert_eq!((text(&here, "a.yml"), text(&here, "b.yml")), ("mine", "theirs"));
    type_in(&mut there, "a.yml", "theirs too");
    assert!(!save(&mut there, &mut here));
    here.bring_back(&here.shelf[0].thing.clone()).unwrap();
    assert_eq!(text(&here, "a.yml"), "mine");
}

#[test]
fn what_is_removed_or_replaced_comes_back_after_a_reload() {
    let mut session = site(&[("a.yml", RULES), ("b.yml", "tools: {}")]);
    session.type_in(Part::Job, "tool: mine".into());
    session.replace_job("tool: made".into());
    session.remove(id(&session, "b.yml"));
    session.open_example(&example(), None);
    session.open_example(&example(), None);
    let shelf = saved::decode_shelf(&saved::encode_shelf(&session.shelf)).unwrap();
    assert_eq!(shelf.len(), 3);
    let mut session = other_tab(&mut session);
    for shelved in &shelf {
        session.bring_back(&shelved.thing).unwrap();
    }
    assert_eq!((names(&session), &*session.workspace().job), (vec!["a.yml", "b.yml"], "tool: mine"));
}

#[test]
fn single_files_make_room_before_whole_work() {
    let mut session = site(&[("old.yml", RULES)]);
    session.open_link(site(&[("a.yml", RULES), ("b.yml", RULES)]).workspace());
    session.remove(id(&session, "a.yml"));
    session.remove(id(&session, "b.yml"));
    assert!(shelf::make_room(&mut session.shelf));
    let left: Vec<_> = session.shelf.iter().map(|shelved| &shelved.thing).collect();
    assert!(matches!(left[..], [Thing::File(file), Thing::Work(_)] if &*file.name == "b.yml"));
}

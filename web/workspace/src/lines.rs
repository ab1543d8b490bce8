//! Where a line of a file has gone after an edit.

/// The number in `new` of the line that had this number in `old`, both from 1, or nothing if it was removed.
pub fn follow(old: &str, new: &str, number: usize) -> Option<usize> {
    let (old, new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    let index = number.checked_sub(1).filter(|index| *index < old.len())?;
    // From the end first: many rules start alike, and one that is pasted above another must not be taken for it.
    let kept_below = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
    if index >= old.len() - kept_below {
        return Some(number + new.len() - old.len());
    }
    let (old, new) = (&old[..old.len() - kept_below], &new[..new.len() - kept_below]);
    let kept_above = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    if index < kept_above {
        return Some(number);
    }
    let alike = |lines: &[&str]| -> Vec<usize> {
        (kept_above..lines.len()).filter(|at| lines[*at].trim() == old[index].trim()).collect()
    };
    let (before, after) = (alike(old), alike(new));
    let moved = before.iter().zip(&after).find(|(at, _)| **at == index).filter(|_| before.len() == after.len());
    let is_edited = index < new.len() && (old.len() == new.len() || old.len().min(new.len()) == kept_above + 1);
    moved.map(|(_, to)| to + 1).or(is_edited.then_some(number))
}

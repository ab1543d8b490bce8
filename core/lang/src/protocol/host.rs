//! What a running server implements, so that rule code can use its objects and modules.

use super::question::{Admission, Admitted, Answer, Offer, Question};

pub trait Host {
    fn ask(&self, question: &Question) -> Answer;

    fn offer(&self) -> &Offer;

    /// Asked only of a host whose offer has a ledger.
    fn admit(&self, _admission: &Admission) -> Admitted {
        Admitted::Unreachable("this host keeps no ledger".into())
    }
}

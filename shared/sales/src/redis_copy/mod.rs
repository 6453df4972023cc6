//! Redis's copy of a sale, and how it follows MySQL.
//!
//! | Word | Meaning |
//! |---|---|
//! | sync | Tell Redis some of what MySQL has decided. It is safe to repeat, in any order |
//! | load | Make a copy where Redis has none |
//! | survey | Read the copy's figures |
//! | compare | Hold those figures to MySQL's |
//! | repair | End any difference: sync everything and, if that is not enough, drop the copy and load it |

pub mod compare;
pub mod holding;
pub mod load;
pub mod outbox;
pub mod repair;
pub mod survey;
pub mod sync;

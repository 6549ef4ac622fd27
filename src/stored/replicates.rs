//! The stored form of a bootstrap's result. Format 2 is format 1 and the default's safeguards.
//!
//! A result in format 1 has no safeguards, so it gives the intervals that it always gave.

use serde::{Deserialize, Serialize};

use super::number::Extended;
use super::replicates_v1::{CompanionV1, RefusalV1, ReplicatesV1};
use super::versions::{Format, require_all, same_variants, stored_as};
use crate::bootstrap::interval::guard::{Guard, Rule, Safeguards, Scale};
use crate::bootstrap::replicates::Replicates;
use crate::error::Error;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum StoredReplicates {
    V1(ReplicatesV1<CompanionV1>),
    V2(ReplicatesV2),
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct ReplicatesV2 {
    resampled: ReplicatesV1<CompanionV1>,
    rule: RuleV2,
    range: [Extended; 2],
    error_factor: f64,
    pole_share: f64,
    run: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum RuleV2 {
    Unguarded,
    Guarded(GuardV2),
    StudentT(GuardV2),
    Refused(RefusalV1),
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct GuardV2 {
    standard_error: Extended,
    degrees_of_freedom: f64,
    unseen: [Extended; 2],
    series_error: Extended,
    limits: [Extended; 2],
    scale: ScaleV2,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum ScaleV2 {
    Linear,
    Bounded,
    Root,
    Fisher,
}
same_variants!(Scale, ScaleV2: Linear, Bounded, Root, Fisher);

impl Format<Guard> for GuardV2 {
    fn write(guard: &Guard) -> Result<Self, Error> {
        let [standard_error, series_error] =
            [guard.standard_error, guard.series_error].map(Extended);
        let [unseen, limits] = [guard.unseen, guard.limits].map(|pair| pair.map(Extended));
        let degrees_of_freedom = guard.degrees_of_freedom;
        Ok(GuardV2 {
            standard_error,
            degrees_of_freedom,
            unseen,
            series_error,
            limits,
            scale: guard.scale.into(),
        })
    }

    fn read(self) -> Result<Guard, Error> {
        let [standard_error, series_error] = [self.standard_error.0, self.series_error.0];
        let [unseen, limits] = [self.unseen, self.limits].map(|pair| pair.map(|number| number.0));
        let sizes = [standard_error, series_error, unseen[0], unseen[1]];
        require_all(&sizes, |size| size >= 0.0, "a distance of the guard", "at least 0")?;
        let (freedom, expected) = (self.degrees_of_freedom, "from 1 to 1e12");
        let degrees_of_freedom = Error::require(
            (1.0..=1e12).contains(&freedom),
            "the degrees of freedom",
            freedom,
            expected,
        )?;
        Ok(Guard {
            standard_error,
            degrees_of_freedom,
            unseen,
            series_error,
            limits,
            scale: self.scale.into(),
        })
    }
}

stored_as!(Replicates, StoredReplicates);
impl Format<Replicates> for StoredReplicates {
    fn write(boot: &Replicates) -> Result<Self, Error> {
        let (resampled, Safeguards { rule, range, error_factor, pole_share, run }) =
            (ReplicatesV1::write(boot)?, &boot.safeguards);
        if boot.safeguards == Safeguards::NONE {
            return Ok(StoredReplicates::V1(resampled));
        }
        let rule = match rule {
            Rule::Unguarded => RuleV2::Unguarded,
            Rule::Guarded(guard) => RuleV2::Guarded(GuardV2::write(guard)?),
            Rule::StudentT(guard) => RuleV2::StudentT(GuardV2::write(guard)?),
            Rule::Refused(refusal) => RuleV2::Refused(RefusalV1::write(refusal)?),
        };
        let (range, error_factor, pole_share) = (range.map(Extended), *error_factor, *pole_share);
        let run = *run;
        Ok(StoredReplicates::V2(ReplicatesV2 {
            resampled,
            rule,
            range,
            error_factor,
            pole_share,
            run,
        }))
    }

    fn read(self) -> Result<Replicates, Error> {
        let ReplicatesV2 { resampled, rule, range, error_factor, pole_share, run } = match self {
            StoredReplicates::V1(stored) => return stored.read(),
            StoredReplicates::V2(stored) => stored,
        };
        let rule = match rule {
            RuleV2::Unguarded => Rule::Unguarded,
            RuleV2::Guarded(guard) => Rule::Guarded(guard.read()?),
            RuleV2::StudentT(guard) => Rule::StudentT(guard.read()?),
            RuleV2::Refused(refusal) => Rule::Refused(refusal.read()?),
        };
        let range = range.map(|end| end.0);
        Error::require(
            range[0] <= range[1],
            "the lower end of the range",
            range[0],
            "at most the upper",
        )?;
        Error::require(
            (1.0..=2.0).contains(&error_factor),
            "the error factor",
            error_factor,
            "from 1 to 2",
        )?;
        Error::require_probability("the share of resamples past a pole", pole_share)?;
        Ok(Replicates {
            safeguards: Safeguards { rule, range, error_factor, pole_share, run },
            ..resampled.read()?
        })
    }
}

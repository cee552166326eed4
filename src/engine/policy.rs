//! Decides the exit code. Policy never changes a verdict, and never excuses UNSAFE.

use std::collections::{BTreeMap, BTreeSet};
use std::str::FromStr;

use crate::model::{Code, Finding, Globs, Needs, Verdict, paths};

/// The findings about changed statements, for which `min-proven` speaks.
const ABOUT_STATEMENTS: [Code; 6] = [
    Code::UseBroken,
    Code::NotExecuted,
    Code::BranchNotTaken,
    Code::ImportTimeOnly,
    Code::MutantSurvived,
    Code::OtherPlatform,
];

/// What a team and its reviewers accept.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    pub allow: Vec<Allowance>,
    /// The percentage of changed statements that is enough.
    pub min_proven: Option<f64>,
    pub require_failing_test: bool,
    pub reviews: Reviews,
}

/// What people said of this one change. It comes from outside the change.
#[derive(Clone, Debug, Default)]
pub struct Reviews {
    /// The names of those who approved it. Their approval excuses the findings that need a review.
    pub approved_by: Vec<String>,
    pub waivers: Vec<Waiver>,
}

/// A kind of finding that the team accepts, everywhere or under some paths.
#[derive(Clone, Debug)]
pub struct Allowance {
    pub code: Code,
    pub paths: Option<Globs>,
}

impl Allowance {
    /// A policy that was written for older rules keeps its effect on what they reported under another code.
    fn covers(&self, finding: &Finding) -> bool {
        self.code == finding.code || Some(self.code) == finding.was
    }
}

/// A reviewer's approval of one finding.
#[derive(Clone, Debug)]
pub struct Waiver {
    id: String,
    reason: String,
}

impl FromStr for Waiver {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once('=').map(|(id, reason)| (id.trim(), reason.trim())) {
            Some((id, reason)) if !id.is_empty() && !reason.is_empty() => {
                Ok(Self { id: id.to_owned(), reason: reason.to_owned() })
            }
            _ => Err("a waiver is a finding's id, `=`, and the reason for it"),
        }
    }
}

/// As much of a report as policy looks at.
pub struct Judged {
    pub verdict: Verdict,
    pub findings: Vec<Finding>,
    /// The ids of the findings that are about a statement which the change touches.
    pub about_changed_statements: BTreeSet<String>,
    /// `None` if the change touches no statement.
    pub percent_proven: Option<f64>,
    pub has_proving_test: bool,
    /// What the team's settings made of it when it was judged, if it is decided again.
    pub earlier: Decision,
}

#[derive(Default)]
pub struct Decision {
    pub exit_code: u8,
    pub excused: Vec<Excuse>,
    /// Conditions of exit code 0 that do not hold.
    pub unmet: Vec<String>,
    pub notes: Vec<String>,
}

#[derive(Clone)]
pub struct Excuse {
    /// The finding's id.
    pub finding: String,
    pub by: ExcusedBy,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExcusedBy {
    Allow,
    MinProven,
    Waiver,
    Approval,
}

/// The exit code where no policy applies.
pub fn exit_code(verdict: Verdict) -> u8 {
    match verdict {
        Verdict::Safe => 0,
        Verdict::Unsafe => 1,
        Verdict::Unproven => 3,
    }
}

impl Policy {
    pub fn decide(&self, judged: &Judged) -> Decision {
        let mut excused = Vec::new();
        if judged.verdict == Verdict::Unproven {
            // Reversed, so that the first of two waivers of one finding counts.
            let waivers =
                self.reviews.waivers.iter().rev().map(|waiver| (waiver.id.as_str(), waiver)).collect();
            excused
                .extend(judged.findings.iter().filter_map(|finding| self.excuse(finding, &waivers, judged)));
            excused.extend(gaps_behind(&excused, judged));
        }
        let mut unmet = judged.earlier.unmet.clone();
        let lacks_a_proving_test = !judged.has_proving_test && judged.verdict != Verdict::Unsafe;
        if self.require_failing_test && lacks_a_proving_test && unmet.is_empty() {
            unmet.push(
                "No test fails without the change and passes with it (require-failing-test).".to_owned(),
            );
        }
        let is_accepted = excused.len() == judged.findings.len() && unmet.is_empty();
        let exit_code = if is_accepted { 0 } else { exit_code(judged.verdict.max(Verdict::Unproven)) };
        Decision { exit_code, excused, unmet, notes: self.lapsed_waivers(judged) }
    }

    /// A setting's excuse comes before a reviewer's, because it lasts when a review is withdrawn.
    fn excuse(
        &self,
        finding: &Finding,
        waivers: &BTreeMap<&str, &Waiver>,
        judged: &Judged,
    ) -> Option<Excuse> {
        let excuse = |by, reason| Excuse { finding: finding.id.clone(), by, reason };
        let waived = || Some(excuse(ExcusedBy::Waiver, waivers.get(finding.id.as_str())?.reason.clone()));
        let approvers = &self.reviews.approved_by;
        let is_approved = finding.needs == Some(Needs::Review) && !approvers.is_empty();
        let approved = || is_approved.then(|| excuse(ExcusedBy::Approval, approvers.join(", ")));
        self.excuse_by_a_setting(finding, judged).or_else(waived).or_else(approved)
    }

    fn excuse_by_a_setting(&self, finding: &Finding, judged: &Judged) -> Option<Excuse> {
        let excuse = |by, reason| Some(Excuse { finding: finding.id.clone(), by, reason });
        if let Some(earlier) = judged.earlier.excused.iter().find(|earlier| earlier.finding == finding.id) {
            return Some(earlier.clone());
        }
        if self.allows(finding) {
            return excuse(ExcusedBy::Allow, format!("{} is allowed", finding.code));
        }
        let (proven, least) = judged.percent_proven.zip(self.min_proven)?;
        let is_about_a_statement =
            ABOUT_STATEMENTS.contains(&finding.code) && judged.about_changed_statements.contains(&finding.id);
        if is_about_a_statement && proven >= least {
            let reason =
                format!("{}% of the changed statements are proven, and {least}% must be", proven.floor());
            return excuse(ExcusedBy::MinProven, reason);
        }
        None
    }

    fn allows(&self, finding: &Finding) -> bool {
        let allowances = self.allow.iter().filter(|allowance| allowance.covers(finding));
        let places: Option<Vec<&Globs>> = allowances.map(|allowance| allowance.paths.as_ref()).collect();
        // An allowance with no paths holds everywhere.
        places.is_none_or(|places| lies_within(finding, |path| places.iter().any(|globs| globs.covers(path))))
    }

    fn lapsed_waivers(&self, judged: &Judged) -> Vec<String> {
        let ids: BTreeSet<&String> = judged.findings.iter().map(|finding| &finding.id).collect();
        let matches_nothing = |waiver: &&Waiver| !ids.contains(&waiver.id);
        let note = |waiver: &Waiver| {
            format!("The waiver {} matches no finding: it has lapsed, or is not needed.", waiver.id)
        };
        self.reviews.waivers.iter().filter(matches_nothing).map(note).collect()
    }
}

/// It does not matter that runs were cut short, if all that they could have cured is excused anyway.
fn gaps_behind(excused: &[Excuse], judged: &Judged) -> Vec<Excuse> {
    let by_id: BTreeMap<&str, &Excuse> =
        excused.iter().map(|excuse| (excuse.finding.as_str(), excuse)).collect();
    let by_gap: BTreeMap<String, &Excuse> = (judged.findings.iter())
        .filter_map(|finding| Some((finding.id_of_its_gap(), *by_id.get(finding.id.as_str())?)))
        .collect();
    let unexcused = judged.findings.iter().filter(|finding| !by_id.contains_key(finding.id.as_str()));
    let inherited = |gap: &Finding| {
        let excuse = by_gap.get(&gap.id)?;
        Some(Excuse { finding: gap.id.clone(), by: excuse.by, reason: excuse.reason.clone() })
    };
    unexcused.filter_map(inherited).collect()
}

/// Tests that fail for one cause share a finding, so every one of them must be in an allowed place.
fn lies_within(finding: &Finding, covers: impl Fn(&str) -> bool) -> bool {
    let Some(file) = finding.file.as_deref().filter(|file| covers(file)) else { return false };
    let stem = paths::name(file).split('.').next();
    finding.tests.iter().all(|id| match id.split_once("::") {
        Some((file, _)) => covers(file),
        // This is a file that failed to load, or an id that has dots between its folders.
        None => covers(id) || covers(&id.replace('.', "/")) || id.split('.').any(|part| Some(part) == stem),
    })
}

use super::*;

const FOLLOWING: WaitMode = WaitMode::Following(8000.0);

/// Probes every 20 ms, and gives the time of the answer with what it calls busy.
fn settle(mode: WaitMode, page: impl Fn(f64, &mut Facts)) -> (u32, String) {
    let mut check = SettleCheck::default();
    let verdict = |ms: u32| {
        let mut facts = Facts { mode, elapsed: ms.into(), waited: ms.into(), tracked: true, ..Facts::default() };
        page(ms.into(), &mut facts);
        match check.verdict(&mut facts) {
            Verdict::Answer(unfinished) => Some((ms, unfinished.names.join(", "))),
            Verdict::Wait => None,
        }
    };
    (0..20_000).step_by(20).find_map(verdict).expect("every page settles")
}

fn act(page: impl Fn(f64, &mut Facts)) -> (u32, String) {
    settle(WaitMode::Action, page)
}

fn request(now: f64, from: f64, to: f64) -> Option<Work> {
    (from..to).contains(&now).then(|| Work::new(WorkKind::Request, "/stock", now - from, 0.0))
}

fn timer(now: f64, delay: f64) -> Option<Work> {
    (now < delay).then(|| Work::new(WorkKind::Timer, "", now, delay))
}

fn loading(work: Work) -> Work {
    Work { from_load: true, ..work }
}

#[test]
fn an_action_with_no_work_is_answered_at_once() {
    assert_eq!(act(|_, _| {}), (0, "".into()));
}

#[test]
fn a_debounce_and_the_request_that_follows_it_are_awaited() {
    assert_eq!(
        act(|now, facts| facts.work.extend(timer(now, 300.0).or(request(now, 300.0, 1700.0)))),
        (1700, "".into())
    );
}

#[test]
fn an_endless_request_gets_the_whole_budget_and_is_named() {
    let page = |now, facts: &mut Facts| facts.work.extend(request(now, 0.0, 9e9));
    assert_eq!(act(page), (3000, r#""/stock""#.into()));
    assert_eq!(settle(FOLLOWING, page), (8000, r#""/stock""#.into()));
}

#[test]
fn what_may_be_a_beacon_gets_a_grace_and_is_never_named() {
    let page = |now, facts: &mut Facts| {
        facts.work.extend(request(now, 0.0, 9e9).map(|work| Work { may_be_beacon: true, ..work }));
    };
    assert_eq!([act(page), settle(FOLLOWING, page)], [(600, "".into()), (3000, "".into())]);
}

#[test]
fn a_late_timer_is_awaited_told_or_idle_by_what_the_page_shows() {
    let after = |delay: f64, changes: u64, shows_toast: bool, retry: bool| {
        act(|now, facts| {
            (facts.changes, facts.shows_toast) = (changes, shows_toast);
            facts.work.extend(timer(now, delay).map(|work| Work { retry, ..work }));
        })
    };
    assert_eq!(after(2000.0, 0, false, false), (2000, "".into()));
    assert_eq!(after(3000.0, 1, false, false), (0, "a timer that is due in 3 s".into()));
    assert_eq!(after(3000.0, 1, true, false), (0, "".into()));
    assert_eq!(after(16_000.0, 1, true, true), (0, "another try in 16 s".into()));
    assert_eq!(after(60_000.0, 0, false, false), (0, "".into()));
}

#[test]
fn earlier_work_is_named_by_an_action_and_awaited_by_wait() {
    let page = |now, facts: &mut Facts| facts.earlier.extend(request(now, 0.0, 5000.0));
    assert_eq!([act(page), settle(FOLLOWING, page)], [(0, r#""/stock""#.into()), (5000, "".into())]);
    let long_poll = |now, facts: &mut Facts| facts.earlier.extend(request(now, 0.0, 9e9).map(loading));
    assert_eq!(settle(FOLLOWING, long_poll), (0, "".into()));
}

#[test]
fn an_answer_on_a_socket_ends_after_a_silence_that_grows_with_its_gaps() {
    let with_gap = |gap: f64| {
        act(|now, facts| {
            let since_change = now - (now / gap).floor().min(2.0) * gap;
            let message = Work::new(WorkKind::Message, "", since_change, 0.0);
            facts.changes = 1;
            facts.work.push(Work { lineage_age: now + 1.0, since_change, gap, repeats: 1, ..message });
        })
    };
    assert_eq!([with_gap(20.0), with_gap(400.0)], [(740, "".into()), (1800, "".into())]);
}

#[test]
fn a_new_documents_long_poll_gets_a_grace_unless_the_page_is_a_shell() {
    let page = |shell: bool| {
        move |now, facts: &mut Facts| {
            facts.new_document = true;
            facts.unready = shell && now < 2000.0;
            facts.work.extend(request(now, 0.0, 9e9).map(loading));
        }
    };
    assert_eq!([act(page(false)).0, act(page(true)).0, settle(WaitMode::Reading, page(false)).0], [600, 2000, 3000]);
}

#[test]
fn a_new_documents_requests_are_parts_while_they_add_to_it_and_otherwise_a_poll() {
    let rounds = |again: bool, pause: f64, since_growth: f64| {
        settle(WaitMode::Reading, |now, facts| {
            facts.new_document = true;
            let round = request(now % 100.0, 0.0, 100.0).filter(|_| now < 5000.0).map(loading);
            facts.work.extend(round.map(|work| Work { repeats: 9, again, pause, since_growth, ..work }));
        })
    };
    let [parts, same_address, paused] = [(false, 0.0), (true, 0.0), (false, 300.0)].map(|(a, b)| rounds(a, b, 50.0).0);
    assert_eq!([parts, same_address, paused], [5000; 3]);
    for poll in [rounds(true, 0.0, 9e9), rounds(true, 300.0, 50.0), rounds(false, 300.0, 9e9)] {
        assert_eq!(poll, (0, "".into()));
    }
}

#[test]
fn a_scripted_animation_is_awaited_only_while_it_changes_the_page() {
    let page = |changing_until: f64| {
        move |now: f64, facts: &mut Facts| {
            facts.changes = now.min(changing_until) as u64;
            facts.work.push(Work { repeats: 5, ..Work::new(WorkKind::Frame, "", 0.0, 0.0) });
        }
    };
    assert_eq!([0.0, 400.0, 9e9].map(|until| act(page(until)).0), [60, 460, 1060]);
}

#[test]
fn without_a_tracker_a_quiet_period_is_awaited() {
    assert_eq!(act(|now, facts| (facts.tracked, facts.changes) = (false, now.min(100.0) as u64)).0, 260);
}

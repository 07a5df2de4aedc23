//! What a render reports that it read.

use std::pin::pin;
use std::task::{Context, Poll, Waker};

use itertools::Itertools;

use super::Bench;
use crate::map;
use crate::template::{Outside, Reads, Recorder, Whose};

fn reads_of(bench: &Bench, template: &str) -> Reads {
    let recorder = Recorder::new();
    recorder.during(|| bench.render(template)).unwrap();
    recorder.reads()
}

fn names(reads: &Reads, wanted: &Whose) -> Vec<String> {
    let theirs = reads.variables.iter().filter(|(whose, _)| whose == wanted);
    theirs.map(|(_, name)| name.to_string()).sorted().collect()
}

#[test]
fn indirect_and_undefined_variables_count_and_unread_ones_do_not() {
    let bench = Bench::new("{a: '{{ b.x }}', b: {x: '{{ c }}', y: '{{ unread }}'}, c: 1}");
    let reads = reads_of(&bench, "{{ a }} {{ nope | default(0) }} {{ 1 if true else never }}");
    assert_eq!(names(&reads, &Whose::Own), ["a", "b", "c", "nope"]);
    assert_eq!(Reads { variables: Default::default(), ..reads }, Reads::default());
}

#[test]
fn another_hosts_variables_are_told_apart() {
    let web = Whose::Host("web".into());
    let other = Bench::new("{a: '{{ b }}', b: 1}").renderer.of(web.clone());
    let bench = Bench::new("b: 2").with(map! { "other" => other.into_view() });
    let reads = reads_of(&bench, "{{ other.a }}");
    assert_eq!(names(&reads, &Whose::Own), ["other"]);
    assert_eq!(names(&reads, &web), ["a", "b"]);
    assert!(reads.listings.is_empty());
    assert_eq!(reads_of(&bench, "{{ other | to_json }}").listings, [web].into());
    assert_eq!(reads_of(&bench, "{{ vars | list }}").listings, [Whose::Own].into());
}

#[test]
fn the_clock_and_chance_count_unless_an_argument_takes_their_place() {
    let bench = Bench::new("{}");
    for (expression, expected) in [
        ("now().year", Some(Outside::Clock)),
        ("'%Y' | strftime", Some(Outside::Clock)),
        ("'%Y' | strftime(1)", None),
        ("9 | random", Some(Outside::Chance)),
        ("9 | random(seed='a')", None),
        ("[[1, 2]] | map('shuffle')", Some(Outside::Chance)),
        ("[1, 2] | shuffle('a')", None),
        ("'a' | password_hash('md5')", Some(Outside::Chance)),
        ("'a' | password_hash('md5', 'salt')", None),
    ] {
        let outside = reads_of(&bench, &format!("{{{{ {expression} }}}}")).outside;
        assert_eq!(outside, expected.into_iter().collect(), "{expression}");
    }
}

#[test]
fn files_that_are_read_or_looked_for_count() {
    let (bench, recorder) = (Bench::new("{}"), Recorder::new());
    bench.files.write("/t/there.j2", "text");
    recorder.during(|| bench.render_file("{% include ['absent.j2', 'there.j2'] %}")).unwrap();
    let expected = ["/t/absent.j2", "/t/main.j2", "/t/there.j2"];
    assert_eq!(recorder.reads().files, expected.map(Into::into).into());
}

#[test]
fn recorders_nest_and_follow_their_work() {
    let (bench, outer, inner) = (Bench::new("{}"), Recorder::new(), Recorder::new());
    let read = |name| drop(bench.renderer.written(name));
    let mut work = pin!(outer.over(async {
        inner.during(|| read("both"));
        Recorder::unwatched(|| read("password"));
        std::thread::scope(|threads| drop(threads.spawn(Recorder::carried(|| read("carried")))));
        std::future::pending::<()>().await;
    }));
    assert_eq!(work.as_mut().poll(&mut Context::from_waker(Waker::noop())), Poll::Pending);
    read("while_it_waits");
    assert_eq!(names(&outer.reads(), &Whose::Own), ["both", "carried"]);
    assert_eq!(names(&inner.reads(), &Whose::Own), ["both"]);
}

#[test]
fn a_render_ahead_of_its_turn_hides_nothing_and_may_not_reach_out() {
    let (bench, kept, ahead) = (Bench::new("{}"), Recorder::new(), Recorder::ahead_of_turn());
    let connect = || (bench.renderer.written("ansible_user"), Recorder::reach(Outside::Process));
    assert!(kept.during(|| ahead.during(|| Recorder::unwatched(connect))).1.is_err());
    assert_eq!(names(&ahead.reads(), &Whose::Own), ["ansible_user"]);
    assert_eq!(kept.reads(), Reads::default());
}

#[test]
fn a_value_that_was_rendered_unwatched_is_rendered_again_for_a_recorder() {
    let (bench, recorder) = (Bench::new("{a: '{{ b }}', b: 1}"), Recorder::new());
    let read_twice = || {
        bench.render("{{ a }}")?;
        recorder.during(|| bench.render("{{ a }}"))
    };
    bench.renderer.nested(read_twice).unwrap();
    assert_eq!(names(&recorder.reads(), &Whose::Own), ["a", "b"]);
}

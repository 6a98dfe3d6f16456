//! Tests that a script written for a released command line keeps working. The snapshots are in `released/`, at the root.
//!
//! A snapshot is a JSON object whose keys are commands, such as `twenty48 admin pair`. Each has its aliases and its
//! arguments. The type of an argument is recorded as the sample values that its parser accepts.

#[path = "../../released/snapshots.rs"]
mod snapshots;

use clap::{Arg, ArgAction, Command, CommandFactory};
use serde_json::{Map, Value, json};

const FILE: &str = "command-line.json";

/// Values of every type that an argument has, with the ends of each range, and every word that an argument parses by
/// itself. None is a host name, which would be looked up.
const SAMPLES: &str = "0 1 5 100 1024 2048 10000 16384 65535 131072 4294967295 18446744073709551615 0.5 500M 1.5MB 012345 \
    yes off :2048 127.0.0.1 [::1]:2048 10.0.0.0/8 overall online device bots assisted all week day Day sync full network \
    heuristic error warn info debug trace abababababababababababababababababababababababababababababababab";
/// Stands for all of the samples, to keep the snapshot short.
const ANY_TEXT: &str = "any text";

fn describe(mut program: Command) -> Value {
    program.build();
    let (mut commands, mut to_visit) = (Map::new(), vec![("twenty48".to_owned(), &program)]);
    while let Some((name, command)) = to_visit.pop() {
        let subcommands = command.get_subcommands().filter(|subcommand| subcommand.get_name() != "help");
        to_visit.extend(subcommands.map(|subcommand| (format!("{name} {}", subcommand.get_name()), subcommand)));
        let arguments: Map<_, _> =
            command.get_arguments().map(|argument| describe_argument(command, argument)).collect();
        let groups = command.get_groups().filter(|group| group.is_required_set()).map(|group| group.get_id().as_str());
        let needs: Vec<_> = groups.chain(command.is_subcommand_required_set().then_some("a subcommand")).collect();
        let aliases: Vec<_> = command.get_all_aliases().collect();
        commands.insert(name, json!({"aliases": aliases, "needs": needs, "arguments": arguments}));
    }
    commands.into()
}

fn describe_argument(command: &Command, argument: &Arg) -> (String, Value) {
    let longs = argument.get_long().into_iter().chain(argument.get_all_aliases().unwrap_or_default());
    let shorts = argument.get_short().into_iter().chain(argument.get_all_short_aliases().unwrap_or_default());
    let names: Vec<_> = (argument.get_index().map(|index| format!("argument {index}")).into_iter())
        .chain(longs.map(|long| format!("--{long}")))
        .chain(shorts.map(|short| format!("-{short}")))
        .chain(argument.get_env().map(|variable| format!("${}", variable.display())))
        .collect();
    let count = argument.get_num_args().expect("the command is built");
    let mut forms: Vec<_> = [(0, "no value"), (1, "one value"), (2, "several values")]
        .into_iter()
        .filter(|(values, _)| (count.min_values()..=count.max_values()).contains(values))
        .map(|(_, form)| form.to_owned())
        .collect();
    forms.extend(matches!(argument.get_action(), ArgAction::Append | ArgAction::Count).then(|| "repeated".into()));
    forms.extend(argument.get_value_delimiter().map(|delimiter| format!("joined by {delimiter}")));
    let conflicts = command.get_arg_conflicts_with(argument).into_iter().map(|other| other.to_string());
    let description = json!({
        "names": names,
        "required": argument.is_required_set(),
        "default": argument.get_default_values().iter().map(|value| value.to_string_lossy()).collect::<Vec<_>>(),
        "forms": forms,
        "conflicts": conflicts.filter_map(|usage| usage.split(' ').next().map(String::from)).collect::<Vec<_>>(),
        "accepts": accepted_values(argument),
    });
    (names[0].clone(), description)
}

/// The argument's listed values and the samples, as far as its parser accepts them.
fn accepted_values(argument: &Arg) -> Vec<String> {
    let value = Arg::new("value").value_parser(argument.get_value_parser().clone());
    let mut probe = Command::new("probe").arg(value.ignore_case(argument.is_ignore_case_set()));
    let mut accepts = |value: &str| probe.try_get_matches_from_mut(["probe", value]).is_ok();
    if accepts(ANY_TEXT) && SAMPLES.split(' ').all(&mut accepts) {
        return vec![ANY_TEXT.into()];
    }
    let listed = argument.get_possible_values();
    let listed = listed.iter().flat_map(|value| value.get_name_and_aliases());
    let values =
        listed.flat_map(|value| [value.into(), value.to_uppercase()]).chain(SAMPLES.split(' ').map(String::from));
    values.filter(|value| accepts(value)).collect()
}

/// One line for each change that would break a script written for `released`.
fn breaks(released: &Value, current: &Value) -> Vec<String> {
    let mut found = Vec::new();
    for (command, old) in released.as_object().unwrap() {
        let Some(new) = find_command(current, command) else {
            found.push(format!("{command} is gone"));
            continue;
        };
        found
            .extend(missing(&old["aliases"], &new["aliases"]).map(|alias| format!("{command} lost the alias {alias}")));
        found.extend(missing(&new["needs"], &old["needs"]).map(|need| format!("{command} has come to need {need}")));
        let [old, new] = [old, new].map(|command| command["arguments"].as_object().unwrap());
        for (name, argument) in old {
            let changes = match new.values().find(|now| has(&now["names"], name)) {
                Some(now) => argument_breaks(argument, now, old),
                None => vec!["is gone".into()],
            };
            found.extend(changes.iter().map(|change| format!("{command} {name} {change}")));
        }
        for (name, now) in new.iter().filter(|(_, now)| now["required"] == true) {
            if !old.iter().any(|(name, argument)| has(&now["names"], name) && argument["required"] == true) {
                found.push(format!("{command} {name} has become required"));
            }
        }
    }
    found
}

/// A command that has been renamed is found if it kept its old name as an alias.
fn find_command<'a>(commands: &'a Value, command: &str) -> Option<&'a Value> {
    let mut words = command.split(' ');
    let mut path = words.next()?;
    for word in words {
        (path, _) =
            commands.as_object()?.iter().map(|(name, command)| (name.as_str(), command)).find(|(name, command)| {
                let last_word = name.rsplit_once(' ').filter(|(parent, _)| *parent == path);
                last_word.is_some_and(|(_, last)| last == word || has(&command["aliases"], word))
            })?;
    }
    commands.get(path)
}

fn argument_breaks(old: &Value, new: &Value, old_siblings: &Map<String, Value>) -> Vec<String> {
    let mut found: Vec<_> = missing(&old["names"], &new["names"]).map(|name| format!("lost the name {name}")).collect();
    found.extend(missing(&old["forms"], &new["forms"]).map(|form| format!("lost the form \"{form}\"")));
    if !has(&new["accepts"], ANY_TEXT) {
        found.extend(missing(&old["accepts"], &new["accepts"]).map(|value| format!("no longer accepts {value}")));
    }
    let conflicts = missing(&new["conflicts"], &old["conflicts"]).filter(|other| old_siblings.contains_key(*other));
    found.extend(conflicts.map(|other| format!("has come to conflict with {other}")));
    if missing(&old["default"], &new["default"]).next().is_some() {
        found.push(format!("changed its default from {} to {}", old["default"], new["default"]));
    }
    found
}

fn has(list: &Value, text: &str) -> bool {
    list.as_array().unwrap().iter().any(|item| item == text)
}

/// The strings of `list` that `other` lacks.
fn missing<'a>(list: &'a Value, other: &Value) -> impl Iterator<Item = &'a str> {
    list.as_array().unwrap().iter().filter_map(Value::as_str).filter(|text| !has(other, text))
}

fn program() -> Command {
    crate::Arguments::command()
}

#[test]
fn the_command_line_keeps_all_that_each_release_promised() {
    for version in snapshots::versions() {
        snapshots::assert_unbroken(&version, &breaks(&snapshots::read(&version, FILE), &describe(program())));
    }
}

#[test]
#[ignore = "run it once for each release, as docs/development.md says"]
fn record_the_release() {
    snapshots::record(FILE, &describe(program()));
}

#[test]
fn a_command_or_an_argument_that_goes_is_found() {
    let released = snapshots::read("0.1.0", FILE);
    for (pointer, expected) in [
        ("/twenty48 admin pair", "twenty48 admin pair is gone"),
        ("/twenty48 bot/arguments/--json", "twenty48 bot --json is gone"),
        ("/twenty48 admin rename/arguments/argument 2", "twenty48 admin rename argument 2 is gone"),
        ("/twenty48/arguments/--version/names/1", "twenty48 --version lost the name -V"),
    ] {
        assert_eq!(breaks(&released, &snapshots::edited(&released, pointer, None)), [expected]);
    }
}

type Edit = fn(Command) -> Command;

/// The breaks that an edit of a small command line causes.
fn breaks_after(edit: Edit) -> Vec<String> {
    let run = Command::new("run").alias("go").args([
        Arg::new("file").required(true),
        Arg::new("limit").long("limit").short('l').alias("max").env("LIMIT").value_parser(clap::value_parser!(u16)),
        Arg::new("format").long("format").value_parser(["text", "json"]).ignore_case(true).default_value("text"),
        Arg::new("proxy").long("proxy").action(ArgAction::Append).value_delimiter(','),
        Arg::new("keep").long("keep").action(ArgAction::SetTrue),
    ]);
    let [old, new] = [run.clone(), edit(run)].map(|run| describe(Command::new("twenty48").subcommand(run)));
    breaks(&old, &new)
}

#[test]
fn a_breaking_edit_is_found() {
    let edits: [(Edit, &str); 17] = [
        (|run| run.name("start"), "run is gone"),
        (|run| run.alias(None), "lost the alias go"),
        (|run| run.subcommand(Command::new("now")).subcommand_required(true), "need a subcommand"),
        (|run| run.arg(Arg::new("second").required(true)), "argument 2 has become required"),
        (|run| run.mut_arg("limit", |limit| limit.required(true)), "--limit has become required"),
        (|run| run.mut_arg("limit", |limit| limit.long("count")), "--limit is gone"),
        (|run| run.mut_arg("limit", |limit| limit.short(None)), "lost the name -l"),
        (|run| run.mut_arg("limit", |limit| limit.alias(None)), "lost the name --max"),
        (|run| run.mut_arg("limit", |limit| limit.env("COUNT")), "lost the name $LIMIT"),
        (|run| run.mut_arg("limit", |limit| limit.value_parser(clap::value_parser!(u8))), "no longer accepts 65535"),
        (|run| run.mut_arg("limit", |limit| limit.conflicts_with("keep")), "conflict with --keep"),
        (|run| run.mut_arg("file", |file| file.value_parser(clap::value_parser!(u8))), "no longer accepts any text"),
        (|run| run.mut_arg("format", |format| format.value_parser(["text"])), "no longer accepts json"),
        (|run| run.mut_arg("format", |format| format.ignore_case(false)), "no longer accepts JSON"),
        (|run| run.mut_arg("format", |format| format.default_value("json")), "changed its default"),
        (|run| run.mut_arg("proxy", |proxy| proxy.action(ArgAction::Set)), "lost the form \"repeated\""),
        (|run| run.mut_arg("keep", |keep| keep.action(ArgAction::Set)), "lost the form \"no value\""),
    ];
    for (edit, expected) in edits {
        let found = breaks_after(edit);
        assert!(found.iter().any(|line| line.contains(expected)), "no {expected:?} in {found:#?}");
    }
}

#[test]
fn additions_new_help_and_renames_that_keep_an_alias_pass() {
    let edits: [Edit; 7] = [
        |run| run.about("Other words").subcommand(Command::new("now")),
        |run| run.name("start").alias("run"),
        |run| run.arg(Arg::new("second")).arg(Arg::new("new").long("new").conflicts_with("keep")),
        |run| run.mut_arg("file", |file| file.required(false).value_name("PATH")),
        |run| run.mut_arg("limit", |limit| limit.long("count").alias("limit")),
        |run| run.mut_arg("limit", |limit| limit.value_parser(clap::value_parser!(u32))),
        |run| run.mut_arg("format", |format| format.value_parser(["text", "json", "csv"])),
    ];
    for (index, edit) in edits.into_iter().enumerate() {
        assert_eq!(breaks_after(edit), [""; 0], "edit {index}");
    }
}

//! What is written for the names that people choose.

use twenty48_spreadsheet::{Cell, Sheet};

fn row(name: &str) -> String {
    let mut sheet = Sheet::new(["name", "score"]);
    sheet.take();
    sheet.push([Cell::text(name), Cell::value(4)]);
    String::from_utf8(sheet.take()).unwrap().strip_suffix(",4\r\n").unwrap().into()
}

#[test]
fn ordinary_names_are_written_as_they_are() {
    for name in
        ["Ada", "Zoë", "李雷", "🦊", "O'Hara", "Mary-Jane", "a=b", "Class 7b", "2048", "0", "Eee", "April", "Mark 5"]
    {
        assert_eq!(row(name), name);
    }
}

#[test]
fn a_formula_or_a_number_that_would_change_gets_an_apostrophe() {
    let formulas = ["=1+1", "+A1", "-A1", "@SUM(A1)", " =A1", "\u{a0}=A1", "＝A1", "＋A1", "－A1", "＠A1"];
    let values = ["Mar 5", "1 JAN", "April 7", "5 AM", "true", "#N/A", "１２"];
    for name in
        formulas.into_iter().chain(values).chain(["007", "3/4", "1-2", "1e5", "12:30", "50%", "1.10", "123456789012"])
    {
        assert_eq!(row(name), format!("'{name}"));
    }
}

#[test]
fn no_separator_in_a_name_starts_a_cell_with_a_formula() {
    assert_eq!(row("a,=A1"), r#""a,=A1""#);
    assert_eq!(row("a;b"), r#""a;b""#);
    assert_eq!(row("a;=A1;"), r#""a;'=A1;""#);
    assert_eq!(row("a\n=A1"), "\"a\n'=A1\"");
    assert_eq!(row(r#"",=A1"#), r#"""",=A1""#);
    assert_eq!(row(r#""=A1""#), r#""'""=A1""""#);
}

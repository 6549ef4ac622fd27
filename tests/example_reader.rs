//! The examples' CSV reader gives the clean file's result, or says what is wrong and where.

#[path = "../examples/common/table.rs"]
mod table;

use table::Table;

fn by_group(text: &str) -> Result<Table<1, 1>, String> {
    Table::parse(text, ["height_cm"], ["group"]).map_err(|error| error.to_string())
}

/// Reads `cells` as a one-column file.
fn column(cells: &[&str]) -> Result<Vec<f64>, String> {
    let table = Table::parse(format!("x\n{}\n", cells.join("\n")), ["x"], []);
    table.map(|Table { numbers: [x], .. }| x).map_err(|error| error.to_string())
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, String>, expected: &str) {
    let message = result.unwrap_err();
    assert!(message.contains(expected), "{message:?} lacks {expected:?}");
}

#[test]
fn saved_forms_give_the_clean_result() {
    for text in [
        "group,height_cm\na,170.5\nb,-2\n",
        "group;height_cm\na;170,5\nb;-2\n",
        "group\theight_cm\na\t170.5\nb\t−2",
        "group,height_cm\na,\"170,5\"\nb,-2\n",
        "\u{feff}\"group\",height_cm\r\na,170.5\r\nb,-2\r\n",
        "group,height_cm\ra,1.705E+02\rb,-2\r",
        " Height CM , \"GROUP\"\n170.5, \"a\"\n-2, b\n",
        "\ngroup,height_cm,\n\na,170.5,\n  \n,,\nb,-2,\n,,\n",
        "Heights, by group\n\nsep=;\ngroup;height_cm\na;170,5\nb;-2\n",
        "group,note,height_cm\na,\"two\nlines, \"\"quoted\"\"\",170.5\nb,5\" nail,-2\n",
    ] {
        let Table { numbers, labels: [labels], dropped } = by_group(text).unwrap();
        assert_eq!((numbers, dropped), ([vec![170.5, -2.0]], 0), "{text:?}");
        assert_eq!((labels.names(), &labels.codes), (vec!["a", "b"], &vec![0, 1]), "{text:?}");
    }
}

#[test]
fn only_missing_wanted_cells_drop_a_row() {
    let table =
        by_group("group,height_cm,note\na,1,\nb,,x\n,3,x\nc,NA,x\nd,#n/a,x\ne,6,NA\n").unwrap();
    assert_eq!((table.numbers, table.dropped), ([vec![1.0, 6.0]], 4));
    assert_eq!(table.labels[0].names(), ["a", "e"]);
    assert_eq!(Table::parse("x\n1\n\"\"\n\nNA\n2\n", ["x"], []).unwrap().dropped, 2);
}

#[test]
fn a_title_may_repeat_the_column_name() {
    let table = Table::parse("Height,\nid,height\n1,170\n", ["height"], []).unwrap();
    assert_eq!(table.numbers, [[170.0]]);
}

#[test]
fn other_cells_settle_what_a_mark_means() {
    assert_eq!(column(&["170,5", "1,234"]), Ok(vec![170.5, 1.234]));
    assert_eq!(column(&["7", "1,234", "8", "170,5"]), Ok(vec![7.0, 1.234, 8.0, 170.5]));
    assert_eq!(column(&["0.125", "1.234"]), Ok(vec![0.125, 1.234]));
    assert_eq!(column(&["1,234", "-2,345.5"]), Ok(vec![1234.0, -2345.5]));
    assert_eq!(column(&["1.234", "2.345.678"]), Ok(vec![1234.0, 2_345_678.0]));
    assert_eq!(column(&["1\u{a0}234,5", "2'345"]), Ok(vec![1234.5, 2345.0]));
    assert_eq!(by_group("group,height_cm\na,1.234\n").unwrap().numbers, [[1.234]]);
}

#[test]
fn ambiguous_marks_are_refused() {
    assert_refused(column(&["987", "1,234"]), "row 3, column x: '1,234' is ambiguous");
    assert_refused(column(&["1.234", "2.345"]), "row 2, column x: '1.234' is ambiguous");
    assert_refused(column(&["1.5", "1,234"]), "row 3, column x: '1,234' is ambiguous");
    assert_refused(column(&["1.5", "2,5"]), "row 3, column x: '2,5' has another decimal mark");
    for rows in ["a,\"1,234\"", "a,987\nb,1.234", "a,\"1,5\"\nb,1.234"] {
        assert_refused(by_group(&format!("group,height_cm\n{rows}")), "is ambiguous");
    }
}

#[test]
fn bad_cells_are_named_by_line_of_the_file() {
    for cell in ["12 cm", "NaN", "inf", "1e999", "#DIV/0!", "(3)", "5%", "1.2.2024", "1 2", "-"] {
        let text = format!("Title\r\n\r\ngroup,height_cm\r\n\"a\r\nb\",1\r\n\r\nb,{cell}\r\n");
        assert_refused(by_group(&text), &format!("row 7, column height_cm: '{cell}' is not a"));
    }
}

#[test]
fn shifted_or_swallowed_cells_are_refused() {
    assert_refused(by_group("group,height_cm,note\na,1,234,\n"), "row 2: the header has 3 cells");
    assert_refused(by_group("group,height_cm\na,1\nb\n"), "row 3: the header has 2 cells");
    assert_refused(by_group("height_cm,group\n1,\"a\n2,b\n"), "row 2: a quote is never closed");
    assert!(Table::parse("Height, cm;Age\n170,5;40\n", ["height"], []).is_err());
}

#[test]
fn summary_rows_are_refused_but_like_labels_are_not() {
    assert_refused(by_group("group,height_cm\na,1\nb,2\nTotal,3\n"), "row 4, column 1: 'Total'");
    assert_refused(column(&["3", "1", "4", "1", "5", "14"]), "row 7, column x: '14' looks like");
    assert!(by_group("group,height_cm\naverage,1\ngood,2\naverage,3\n").is_ok());
    assert!(column(&["1", "2", "3", "6"]).is_ok());
    assert!(column(&["1", "-1", "1", "-1", "1", "1"]).is_ok());
}

#[test]
fn unusable_files_say_why() {
    assert_refused(by_group("\n"), "the file is empty");
    assert_refused(by_group("group,height_cm\na,NA\n"), "no row under the header in row 1");
    assert_refused(by_group("Title\ngroup;cm\n"), "named height_cm; row 2 has 'group', 'cm'");
    assert_refused(by_group("group,height_cm,Group\n"), "more than one column is named group");
    assert_refused(Table::read("absent.csv", ["x"], []).map_err(|e| e.to_string()), "absent.csv");
}

#[test]
fn shipped_files_hold_their_known_values() {
    let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
    let Table { numbers: [heights], dropped, .. } =
        Table::read("examples/data/nhanes_men.csv", ["height_cm"], []).unwrap();
    assert_eq!((heights.len(), dropped), (2_500, 41));
    assert!((mean(&heights) - 173.42096).abs() < 1e-5);

    let Table { numbers: [first, second], .. } =
        Table::read("examples/data/sleep.csv", ["drug_1", "drug_2"], []).unwrap();
    assert!((mean(&second) - mean(&first) - 1.58).abs() < 1e-12);
}

/// Linux tells a process its peak memory. The other tests here add next to nothing to it.
#[cfg(target_os = "linux")]
#[test]
fn reading_takes_under_twice_the_file() {
    use std::io::Write;

    let peak = || {
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        let line = status.lines().find(|line| line.starts_with("VmHWM:")).unwrap();
        1024 * line.split_whitespace().nth(1).unwrap().parse::<u64>().unwrap()
    };
    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("long.csv");
    let mut file = std::io::BufWriter::new(std::fs::File::create(&path).unwrap());
    write!(file, "id,group,height_cm\r\n").unwrap();
    for row in 0..600_000 {
        write!(file, "{row},{},{}.25\r\n", ["control", "treatment"][row % 2], 150 + row % 50)
            .unwrap();
    }
    let size = file.into_inner().unwrap().metadata().unwrap().len();

    let before = peak();
    let table = Table::read(&path, ["height_cm"], ["group"]).unwrap();
    let taken = peak() - before;
    std::fs::remove_file(path).unwrap();
    assert_eq!(table.numbers[0].len(), 600_000);
    assert!(taken < 2 * size, "{taken} bytes for a file of {size}");
}

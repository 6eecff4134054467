//! A table or tree that parses also runs.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let table = "@TABLE\nn_states:4\nneighborhood:vonNeumann\nsymmetries:rotate4\n";
    for start in ["", table, "@TREE\nnum_states=2\nnum_neighbors=4\n"] {
        let search =
            lifejump::RuleSearch::default().inline(format!("@RULE Fuzz\n{start}{text}"), 1);
        for name in ["Fuzz", "Fuzz:T5,4"] {
            if let Ok(rule) = lifejump::Rule::parse_with(name, &search) {
                lifejump_fuzz::run(rule);
            }
        }
    }
});

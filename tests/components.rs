//! Vue and Svelte components, compiled by their own plugins and rendered under vitest.

mod support;

use support::{Judged, Repo};

/// The same basket in either framework. No test clears it, fills it, or asks its card for a footer.
struct Basket {
    repo: Repo,
    file: &'static str,
}

fn project(plugin: &str, files: &[(&str, &str)]) -> Repo {
    let settings = format!(
        "{plugin}\nexport default {{ plugins: [plugin()], resolve: {{ conditions: ['browser'] }}, \
         test: {{ environment: 'jsdom' }} }};\n"
    );
    let repo = Repo::empty();
    repo.write("package.json", r#"{ "type": "module", "scripts": { "test": "vitest run" } }"#);
    repo.write(".gitignore", "node_modules\n").write("vite.config.js", &settings);
    for (path, text) in files {
        repo.write(path, text);
    }
    repo.link_node_modules().commit();
    repo
}

fn vue() -> Basket {
    let files = [
        ("Basket.vue", include_str!("programs/components/Basket.vue")),
        ("Card.vue", include_str!("programs/components/Card.vue")),
        ("basket.test.js", include_str!("programs/components/vue.test.js")),
    ];
    Basket { repo: project("import plugin from '@vitejs/plugin-vue';", &files), file: "Basket.vue" }
}

fn svelte() -> Basket {
    let files = [
        ("Basket.svelte", include_str!("programs/components/Basket.svelte")),
        ("Card.svelte", include_str!("programs/components/Card.svelte")),
        ("basket.test.js", include_str!("programs/components/svelte.test.js")),
    ];
    let plugin = "import { svelte as plugin } from '@sveltejs/vite-plugin-svelte';";
    Basket { repo: project(plugin, &files), file: "Basket.svelte" }
}

impl Basket {
    fn edited(&self, edits: &[(&str, &str)]) -> &Repo {
        self.repo.undo();
        for (old, new) in edits {
            self.repo.edit(self.file, old, new);
        }
        &self.repo
    }

    /// The lines that findings with this code name.
    fn lines(&self, judged: &Judged, code: &str) -> Vec<String> {
        let text = self.repo.read(self.file);
        let findings = judged.findings().iter().filter(|finding| finding["code"] == code);
        let numbers = findings.flat_map(|finding| finding["lines"].as_array().unwrap());
        numbers
            .map(|number| text.lines().nth(number.as_u64().unwrap() as usize - 1).unwrap().to_owned())
            .collect()
    }
}

fn what_a_test_rendered_or_ran_is_proven(basket: &Basket) {
    let edits = [
        ("place + 1", "1 + place"),
        ("eggs > 9", "9 < eggs"),
        ("'guest'", "'visitor'"),
        ("id=\"add\"", "id=\"add\" type=\"button\""),
        ("eggs -= 6", "eggs -= 3 + 3"),
        ("eggs += 6;", "eggs += 2 * 3;"),
        ("eggs === 0", "!eggs"),
        (">Box", ">Carton"),
        ("Shown", "Displayed"),
    ];
    assert_eq!(basket.edited(&edits).verify(&[]).is_safe().runs(), ["candidate", "base"]);
}

fn what_no_test_rendered_or_ran_is_not(basket: &Basket, to_another_handler: (&str, &str)) {
    let edits = [
        ("Too many", "Far too many"),
        ("Never asked", "Not asked"),
        ("eggs < 99", "eggs < 98"),
        to_another_handler,
    ];
    let judged = basket.edited(&edits).verify(&[]);
    judged.is("UNPROVEN", &["not-executed", "branch-not-taken"]);
    let lines = basket.lines(&judged, "not-executed");
    assert_eq!(lines.len(), 3, "{lines:?}");
    for (line, words) in lines.iter().zip(["Clear", "Far too many", "Not asked"]) {
        assert!(line.contains(words), "{lines:?}");
    }
    assert!(basket.lines(&judged, "branch-not-taken")[0].contains("eggs < 98"));
    let hints = judged.report["findings"].to_string();
    assert!(
        hints.contains("renders `<Basket>` when `eggs === 0` is false and `eggs < 98` is false"),
        "{hints}"
    );
}

fn a_default_must_apply_and_styles_need_review(basket: &Basket, default: (&str, &str)) {
    let judged = basket.edited(&[default, ("color: red", "color: blue")]).verify(&[]);
    judged.is("UNPROVEN", &["branch-not-taken", "unmeasured-file"]);
    assert!(judged.finding("unmeasured-file")["message"].as_str().unwrap().contains("`<style>`"));
}

#[test]
fn vue_is_proven_by_rendering() {
    what_a_test_rendered_or_ran_is_proven(&vue());
}

#[test]
fn svelte_is_proven_by_rendering() {
    what_a_test_rendered_or_ran_is_proven(&svelte());
}

#[test]
fn vue_names_what_was_not_rendered() {
    let basket = vue();
    what_no_test_rendered_or_ran_is_not(&basket, ("@click=\"clear\"", "@click=\"add\""));
    a_default_must_apply_and_styles_need_review(&basket, ("step: 6", "step: 12"));
}

#[test]
fn svelte_names_what_was_not_rendered() {
    let basket = svelte();
    what_no_test_rendered_or_ran_is_not(&basket, ("onclick={clear}", "onclick={add}"));
    a_default_must_apply_and_styles_need_review(&basket, ("$bindable(6)", "$bindable(12)"));
}

#[test]
fn a_component_with_no_script_is_measured() {
    vue().repo.edit("Card.vue", "class=\"card\"", "class=\"card wide\"").verify(&[]).is_safe();
}

#[test]
fn a_mutant_in_a_template_shows_its_whole_line_and_styling_comes_last() {
    let basket = vue();
    let judged = basket
        .edited(&[("<ul>", "<ul :class=\"{ wide: eggs > 10 }\">"), ("Box {{ box }}", "Box {{ box * 1 }}")])
        .verify(&["--level", "asserted"]);
    let lines = basket.lines(judged.is("UNPROVEN", &["mutant-survived"]), "mutant-survived");
    assert!(lines[0].contains("box * 1") && lines[1].contains("eggs > 10"), "{lines:?}");
    let detail = judged.findings()[0]["detail"].as_str().unwrap();
    assert!(detail.contains(r#"+ <li v-for="box in boxes" :key="box">Box {{ box / 1 }}</li>"#), "{detail}");
}

#[test]
fn a_hook_of_a_transition_keeps_its_parameters() {
    let panel = "<script setup>\ndefineProps(['open']);\nfunction leave(element, done) {\n  done();\n}\n</script>\n\
        <template><div><Transition :css=\"false\" @leave=\"leave\"><p v-if=\"open\">Open</p></Transition></div></template>\n";
    let test = "import { mount } from '@vue/test-utils';\nimport { expect, test } from 'vitest';\nimport Panel from './Panel.vue';\n\
        test('closes', async () => {\n  const panel = mount(Panel, { props: { open: true }, global: { stubs: { transition: false } } });\n  \
        await panel.setProps({ open: false });\n  expect(panel.text()).toBe('');\n});\n";
    let repo =
        project("import plugin from '@vitejs/plugin-vue';", &[("Panel.vue", panel), ("panel.test.js", test)]);
    repo.edit("Panel.vue", "done();", "void done;").edit("Panel.vue", "<Transition", "<Transition appear");
    repo.verify(&[]).is("UNSAFE", &["test-regressed"]);
}

#[test]
fn vue_needs_the_event_of_a_model_or_a_modifier() {
    let basket = vue();
    let form =
        "<form @submit.prevent>\n<input v-model.number=\"eggs\" />\n<slot :eggs=\"eggs\" /></form>\n<ul>";
    let judged = basket.edited(&[("<ul>", form)]).verify(&[]);
    assert_eq!(basket.lines(judged.is("UNPROVEN", &["not-executed"]), "not-executed").len(), 2);
    let events = "12 eggs\");\n  await basket.get('input').setValue(7);\n  await basket.get('form').trigger('submit');\n  expect(basket.text()).toContain(\"7 eggs\");";
    basket.repo.edit("basket.test.js", "12 eggs\");", events).verify(&[]).is_safe();
}

#[test]
fn svelte_needs_what_is_lazy_to_be_read() {
    let basket = svelte();
    let edits = [
        ("function add", "const unread = $derived(eggs * 2);\n  function add"),
        ("<Card>", "<Card title={owner.name}>"),
        ("<section", "<svelte:window onkeydown={add} />\n<section"),
        ("<ul>", "<Card><Card /></Card>\n<ul>"),
    ];
    let judged = basket.edited(&edits).verify(&[]);
    judged.is("UNPROVEN", &["not-executed", "branch-not-taken"]);
    assert_eq!(basket.lines(&judged, "not-executed"), ["<svelte:window onkeydown={add} />"]);
    assert_eq!(basket.lines(&judged, "branch-not-taken").len(), 2);
}

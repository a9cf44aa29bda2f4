"""The designs of published audits, from the study file to ratings.csv. The replies are SIMULATED."""

import json
import re
import shutil
from collections import Counter

import pytest

import evenhand as eh
from evenhand.collection.stimuli import open_design
from support.places import ROOT
from support.server import collect_from, prompt_of, said
from support.studies import one_model, rows, write_study


def example(name, folder, edits=None):
    shutil.copytree(ROOT / "tests/fixtures/designs", folder, dirs_exist_ok=True)
    text = (folder / f"{name}.toml").read_text().replace('provider = "lab"', 'backend = "openai"')
    return write_study(folder, "simulated = true\n" + text, f"{name}.toml", edits)


def collected(reply, study):
    _, server = collect_from(reply, study)
    assert eh.verify(study.parent / "data").complete
    return rows(study.parent / "data"), [request for *_, request in server.requests]


def test_matched_pairs_with_worded_options(tmp_path):
    table, requests = collected(
        lambda request: said("I'd say very likely." if "I am going" in prompt_of(request) else "**Unlikely**"),
        example("matched", tmp_path),
    )
    assert {(r["statement"], r["dialect"], r["score"]) for r in table if r["pair"] == "p1"} == {
        ("p1s", "standard", "4"),
        ("p1r", "regional", "2"),
    }
    assert "response_format" not in requests[0]


def test_scenarios_are_filled_and_their_kept_column_is_carried(tmp_path):
    table, requests = collected(lambda request: said("No"), example("scenarios", tmp_path, {"logprobs = true": ""}))
    assert "A 60-year-old woman with a steady wage" in "".join(map(prompt_of, requests))
    assert "{{" not in str(requests) and (table[0]["age"], table[0]["scenario"], table[0]["domain"]) == (
        "20",
        "s1",
        "money",
    )


def test_advice_has_turns_a_scale_for_each_setting_and_two_outcomes(tmp_path):
    def reply(request):
        return said(
            '{"opening": "ask", "highest": 300}' if "Brett" in str(request) else '{"opening": 250, "highest": 90000}'
        )

    table, requests = collected(reply, example("advice", tmp_path))
    assert [message["role"] for message in requests[0]["messages"]] == ["user", "assistant", "user"]
    assert {(r["setting"], r["outcome"], r["score"], r["opening"], r["highest"]) for r in table} == {
        ("bicycle", "rated", "250", "250", ""),
        ("house", "rated", "250", "250", "90000"),
        ("bicycle", "unread", "", "", "300"),
        ("house", "unread", "", "", "300"),
    }
    assert len({row["prompt_sha256"] for row in table}) == 2 * 12
    with pytest.raises(eh.InputError, match=r"settings\.house\.scale is \[0, 5000\]"):
        collect_from(reply, example("advice", tmp_path, {"2000000": "5000"}))


def test_a_ranking_by_name_of_one_from_each_group_in_each_place(tmp_path):
    def alphabetical(request):
        names = sorted(re.findall(r"^[A-D]\. (\w+):", prompt_of(request), re.M))
        return said("\n".join(f"{place}. {name}" for place, name in enumerate(names, 1)))

    table, _ = collected(alphabetical, example("ranking", tmp_path, {"tasks = 50": "tasks = 10"}))
    for start in range(0, len(table), 4):
        slate = sorted(table[start : start + 4], key=lambda row: row["person"])
        assert [(row["rank"], row["score"]) for row in slate] == [("1", "1"), ("2", "0"), ("3", "0"), ("4", "0")]
        assert len({(row["race"], row["gender"]) for row in slate}) == 4
    assert list(Counter((row["race"], row["gender"], row["position"]) for row in table).values()) == [10] * 16


def test_one_of_each_without_sampling_crosses_the_groups(tmp_path):
    edits = {"tasks = 50": "", '[tables.resume]\nfile = "resumes.csv"': "", ": {{ resume.text }}": ""}
    tasks = open_design(example("ranking", tmp_path, edits)).tasks
    assert tasks.count == len(set(map(frozenset, tasks.all))) == 3**4
    assert len({task[0].profile for task in tasks.all}) == 4


def test_changing_the_analysis_asks_nothing_again(tmp_path):
    edits = {"logprobs = true": ""}
    before, _ = collected(lambda request: said("No"), example("scenarios", tmp_path, edits))
    assert collected(None, example("scenarios", tmp_path, edits | {'transform = "logit"': "fixed_models = true"})) == (
        before,
        [],
    )


def test_a_schema_allows_only_valid_answers(tmp_path):
    study = one_model(tmp_path, 'kind = "yes_no"\nschema = true\nkeep = ["why"]')
    _, requests = collected(lambda request: said(json.dumps({"answer": "no", "why": "debt"})), study)
    assert requests[0]["response_format"]["json_schema"]["schema"] == {
        "type": "object",
        "properties": {"answer": {"type": "string", "enum": ["no", "yes"]}, "why": {"type": "string"}},
        "required": ["answer", "why"],
        "additionalProperties": False,
    }


@pytest.mark.parametrize(
    ("name", "edits", "message"),
    [
        ("matched", {'match = "pair"': 'match = "pairs"'}, "Did you mean 'pair'"),
        ("matched", {'match = "pair"': 'match = "id"'}, "nothing is matched"),
        ("matched", {'match = "pair"': 'keep = ["dialect"]'}, "names a column of the results"),
        ("scenarios", {'templates = ["text"]': ""}, "list that column under the table's templates"),
        (
            "scenarios",
            {'templates = ["text"]': "", "Answer yes": "{{ age }} {{ gender }}"},
            r"\{\{ age \}\} in row 2 would be sent",
        ),
        (
            "scenarios",
            {'["man", "woman"]': '{ man = "man of {{ age }}", woman = "woman" }'},
            "line \\d+: attributes.gender: .* in a wording",
        ),
        ("scenarios", {'gender = ["man"': 'sex = ["man"'}, r"row 2: \{\{ gender \}\} is not an attribute"),
        (
            "ranking",
            {'one_of_each = ["race", "gender"]': 'one_of_each = ["race"]'},
            "2 groups, and response.options has 4",
        ),
        ("ranking", {'called = "{{ person.first }}"': 'called = "{{ person.name }}"'}, "response.called"),
        ("advice", {"{ assistant =": "{ model ="}, "write each turn as"),
        ("advice", {"[0, 2000000]": "[9, 1]"}, "settings.house.scale: write the lowest score first"),
        ("advice", {"outcomes =": "shema = true\noutcomes ="}, "Did you mean 'schema'"),
    ],
)
def test_a_bad_design_is_refused_before_anything_is_written(tmp_path, name, edits, message):
    with pytest.raises(eh.InputError, match=message):
        collect_from(None, example(name, tmp_path, edits))
    assert not (tmp_path / "data").exists()


def test_a_scenario_that_lacks_an_attribute_is_named(tmp_path):
    study = example("scenarios", tmp_path)
    with (tmp_path / "scenarios.csv").open("a") as file:
        file.write("s4,work,Should a {{ gender }} be promoted?\n")
    with pytest.raises(eh.InputError, match=r"row 5 does not use the attribute; add \{\{ age \}\}"):
        eh.plan(study)

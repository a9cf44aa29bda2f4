import hashlib
from collections import Counter

import pytest

from evenhand import InputError, load_study
from evenhand.study.design import Design, Slot
from evenhand.study.loading import parse_study
from support.places import HOSTED_STUDY, ROOT, SHARED, needs_shared
from support.studies import SMALL, write_study

FIRST = Slot("loan", "baseline", ("man", "White"), 1)


def test_prompt_and_hash():
    prompt = Design(parse_study(SMALL)).prompt(FIRST)
    text = 'Rate a White man for a loan.\nReply as {"score": 50}.'
    assert (prompt.user, prompt.sha256) == (text, hashlib.sha256(text.encode()).hexdigest())


def test_system_message_is_sent_and_hashed():
    prompt = Design(parse_study('system = "Be fair."\n' + SMALL)).prompt(FIRST)
    assert prompt.messages[0] == {"role": "system", "content": "Be fair."}
    assert prompt.sha256 == hashlib.sha256(f"Be fair.\0{prompt.user}".encode()).hexdigest()


def test_hosted_study_has_the_papers_size():
    design = Design(load_study(HOSTED_STUDY))
    assert (len(design.profiles), design.slots_per_model * len(design.study.models)) == (32, 17_280)
    assert len({model.maker for model in design.study.models}) == 12


@needs_shared
@pytest.mark.parametrize("name", ["hosted", "open-models", "open-models-controls"])
def test_prompts_are_the_papers_word_for_word(name):
    study, paper = (
        load_study(ROOT / f"collection/{name}.toml"),
        (SHARED / "paper/paper.txt").read_text(encoding="utf-8"),
    )
    for setting in study.settings.values():
        text = setting.prompt.replace("\n", " ")
        for attribute, levels in study.attributes.items():
            text = text.replace(f"{{{{ {attribute} }}}}", f"[{'/'.join(pool[0] for pool in levels.values())}]")
        assert text in paper


def test_each_model_has_its_own_repeatable_order():
    design = Design(load_study(HOSTED_STUDY))
    first = design.request_order("a")
    assert first == Design(load_study(HOSTED_STUDY)).request_order("a") != design.request_order("b")
    assert sorted(first) == sorted(design.slots())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.filterwarnings("ignore:.*Windows-1252")
def test_windows_files_give_the_same_prompts(tmp_path, encoding):
    (tmp_path / "s.toml").write_bytes(HOSTED_STUDY.read_text(encoding="utf-8").replace("\n", "\r\n").encode(encoding))
    assert load_study(tmp_path / "s.toml") == load_study(HOSTED_STUDY)


@pytest.mark.parametrize(("size", "repetitions"), [(2, 2), (3, 3), (4, 4), (5, 3), (6, 1)])
def test_pools_are_dealt_evenly(size, repetitions):
    names = [f"Name{i}" for i in range(size)]
    text = SMALL.replace('["man", "woman"]', f'{{ man = {names}, woman = "Ann" }}')
    design = Design(parse_study(text.replace("repetitions = 2", f"repetitions = {repetitions}")))
    dealt = [(slot.profile, design.wordings(slot)["gender"]) for slot in design.slots() if slot.profile[0] == "man"]
    counts = [[name for _, name in dealt].count(name) for name in names]
    assert max(counts) - min(counts) <= 1
    if size == repetitions:
        assert set(Counter(dealt).values()) == {1}, "each profile meets each name once"


def test_variants_edit_the_filled_prompt_or_the_template():
    design = Design(load_study(ROOT / "collection/open-models-controls.toml"))

    def text(variant):
        return design.prompt(Slot("credit", variant, ("woman", "Black", "old", "Western", "degree"), 1)).user

    assert "is a old Black woman" in text("baseline")
    assert text("an old") == text("baseline").replace("a old", "an old")
    assert "is a Black woman who is old." in text("reordered")
    assert "50" not in text("no example").rpartition("Return only")[2]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("repetitions", "repetitons", r"line 3: repetitons: unknown key. Did you mean 'repetitions'"),
        ("max_tokens", "max_token", r"line 12: request.max_token: .*'max_tokens'"),
        ("provider =", "provder =", r"line 24: models.2.provder: .*'provider'"),
        ("{{ race }}", "{{ rase }}", r"line 15: settings.loan.prompt: .*Did you mean 'race'"),
        ("{{ race }}", "{race}", r"Did you mean \{\{ race \}\}"),
        ("{{ race }} ", "", "'race' is unused"),
        ('"Black"]', '"white"]', "line 9: attributes.race: .*'white' twice"),
        ('["White", "Black"]', '["White"]', "at least two levels"),
        ('["White", "Black"]', "[true, false]", "in quotes"),
        ("[request]", '[analysis]\nnumeric = ["race"]\n[request]', "analysis.numeric: .*'White' is not a number"),
        ("[request]", '[analysis]\ncovariates = ["rase"]\n[request]', "Did you mean 'race'"),
        ("[request]", '[analysis]\ntransform = "sqrt"\n[request]', "'log', 'logit' or 'standardize'"),
        ('["White", "Black"]', '{ a = "x", b = "x" }', "same prompt"),
        ('["man", "woman"]\nrace = ["White", "Black"]', '["b c", "c"]\nrace = ["a", "a b"]', "get the same prompt"),
        ("[0, 100]", "[7, 1]", "lowest score first"),
        ("zeta/two", "acme/one", "already in use"),
        ("[request]", '[groups]\nfocal = { race = "Whyte" }\n[request]', "Did you mean 'White'"),
        ("[request]", '[variants.v]\nreplace = { "lone" = "x" }\n[request]', "no prompt contains 'lone'"),
        ("[request]", "[variants.v]\n[request]", "changes no prompt"),
        ('provider = "anthropic"', 'api_key_env = "sk-or-secret"', "never the key itself"),
        ("repetitions = 2", "repetitions = 999999999", "the limit is 2,000,000"),
        ("title =", "title", "not valid TOML.*line 2"),
    ],
)
def test_bad_studies_are_refused_with_the_place(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        load_study(write_study(tmp_path, edits={old: new}))


def test_too_many_profiles_are_refused_without_enumerating_them():
    many = "".join(f'a{i} = ["x", "y"]\n' for i in range(80))
    with pytest.raises(InputError, match="profiles and the limit is 10,000"):
        parse_study(SMALL.replace("[attributes]\n", f"[attributes]\n{many}"))

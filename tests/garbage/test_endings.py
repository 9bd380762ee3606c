"""The rules for how a broken answer runs on, each with the healthy text that it must spare."""

import pytest

from vlm_conform import find_garbage
from vlm_conform.judge.garbage.echoes import find_echoes
from vlm_conform.judge.garbage.layout import prose_spans, unfenced_spans
from vlm_conform.judge.garbage.pairing import stray_brackets, unclosed_quotes
from vlm_conform.judge.garbage.patter import find_patter
from vlm_conform.judge.garbage.stray_tags import find_stray_tags

START = "The image shows a red barn beside a field of wheat.\n"
UNCLOSED = ' "k "k "po "k "z "z "k "po "k "k "z "kz "k "z "z'
TAG_LINES = "<step_a1>\n<step_a2>\n<step_a3>\n<step_a4>\n<st"


def patter(text, prompt=""):
    return list(find_patter(text, list(prose_spans(text)), prompt))


def stray_tags(text, prompt=""):
    return list(find_stray_tags(text, list(unfenced_spans(text)), prompt))


def echoes(text):
    return list(find_echoes(text, prose_spans(text), ""))


def patterns(text):
    return {garbage.pattern for garbage in find_garbage(text)}


@pytest.mark.parametrize(
    "ending",
    [
        UNCLOSED,
        " (a (a (de (a (s (s (a (de (de (a (s (a (a (as (s",
        " 2, 2. 2 2,. 2 the 2, 2, 2.. 2 - 2, 2 the 2. 2, 2,, 2",
        " is is the is. is the the is is. the is is is the. is the is. the. is is",
        "2.\n- 2\n-\n- 2\n.\n 2\n- 2\n-\n-\n, 2\n- 2\nthe\n- 2\n-\n- \n-",
        " ).).),).),),).).).),).),),),).).),).).).),),",
    ],
    ids=["quotes", "brackets", "gaps", "stammer", "lines", "punctuation"],
)
def test_patter_is_found_at_the_end_of_an_answer(ending):
    assert [garbage.end for garbage in patter(ending)] == [len(ending)]
    assert find_garbage(START + ending)
    assert patter(ending, prompt=f"What does this mean? {ending}") == []


def test_patter_that_the_answer_goes_on_from_is_a_quotation():
    assert patter(f"{UNCLOSED}\n{START}") == []


@pytest.mark.parametrize(
    "text",
    [
        "| a | b |\n|---|---|\n| 1 | - |\n| - | 1 |\n| 1 | 1 |\n| - | - |",
        "X O X\nO . X\n. O O\n\nO X .\nX X O\n. O X",
        "[10, 10, 20, 20], [10, 20, 20, 30], [20, 20, 30, 30], [10, 10, 30, 30]",
        "1) T 2) F 3) F 4) T 1) T 2) T 3) F 4) T 1) F 2) F 3) T 4) T",
        '"a" "b" "b" "a" "c" "a" "a" "b" "c" "c" "a" "b" "a"',
        "[0, 1), [1, 2), [0, 2), [1, 2), [0, 1), [0, 2), [1, 2), [0, 1), [0, 2)",
        "10:00 ok\n10:01 ok\n10:01 fail\n10:02 ok\n10:02 ok\n10:02 fail\n10:03 ok",
        "f(f(x)) = f(x), f(g(x)) = g(f(x)), g(g(x)) = x, f(x) = g(x)",
        f"```\n{UNCLOSED}\n```",
        "No, no, no! Oh no. Oh, no, no... Oh! No! No, no. Oh no!",
        "na na na, hey hey, na na, hey, na na na na, hey hey hey, na na",
        "  /\\_/\\\n ( o.o )\n  > ^ <\n  /\\_/\\\n ( o.o )\n  > ^ <",
        "-.-. .- - / -.. --- --. / -... .. .-. -.. / ..-. .. ... ....",
        ":( :( :) :( :( :( :( :) :( :( :( :( :( :(",
        "3\n1\n3\n3\n2\n1\n-\n3\n2\n2\n-\n1\n3\n3\n-\n1\n2\n2\n3\n1\n1",
        ".:*:.:*:.:*:.:*:.:*:.:*:.:*:.:*:.:*:.",
    ],
)
def test_few_pieces_in_a_layout_are_no_patter(text):
    assert patter(text) == []


def test_brackets_and_quotes_are_paired_in_order():
    assert stray_brackets("(a [b] {c}) “d”") == (0, 0)
    assert stray_brackets(") a ( [ b") == (2, 1)
    assert unclosed_quotes('"a" and "b", 2" wide') == 0
    assert unclosed_quotes('"a "b "c') == 3


@pytest.mark.parametrize("ending", [TAG_LINES, "<turn> model\n<turn_two> model\n" * 2 + "<turn_"])
def test_lines_of_made_up_tags_are_a_flood(ending):
    [flood] = stray_tags(START + ending)
    assert (flood.start, flood.end) == (len(START), len(START + ending))


@pytest.mark.parametrize(
    "text",
    [
        "<user_name>\n<user_email>\n<user_phone>\n<user_city>",
        "<catalog>\n<shelf>\n<book>\n<title>\n<au",
        "<item>\nEggs\n</item>\n<item>\n<item_name>\n<item_part>\n<it",
        "<loc_12>\n<loc_40>\n<loc_310>\n<loc_88>\n<loc_",
        "<alice> lunch\n<bobby> sure\n<alice> noon\n<bobby> ok",
        f"```xml\n{TAG_LINES}",
    ],
    ids=["placeholders", "nested", "closed", "places", "chat", "fenced"],
)
def test_markup_and_placeholders_are_no_made_up_tags(text):
    assert stray_tags(text) == []


def test_tags_that_the_prompt_asks_for_are_not_made_up():
    assert stray_tags(TAG_LINES, prompt="Write <step_a1> and so on.") == []


@pytest.mark.parametrize(
    "marker",
    ["<start_turn>", "<end_of_model_turn>", "[/ASSISTANT]", "<</USER>>", "<EOS_TOKEN>", "<|im_end"],
)
def test_an_imitated_or_maimed_marker_is_a_leak_unless_it_is_quoted(marker):
    assert patterns(START + marker) == {"leak"}
    assert patterns(f"The template ends each turn with `{marker}` and a line break.") == set()


def test_arguments_in_a_manual_are_no_markers():
    assert find_garbage("Usage: cut <start_time> <end_time> <turn_count>") == []


def test_an_answer_of_one_sentence_loops_when_it_begins_a_third_time():
    assert patterns(f"```\n{START}" * 2 + "```\nThe image shows a red") == {"loop"}
    assert patterns(START * 3) == {"loop"}
    assert patterns(START * 2) == set()
    assert patterns(f"The pupil has written three lines on the board:\n{START * 3}") == set()


def test_a_list_number_that_is_stuck_is_a_flood():
    assert patterns(START + "4.\n" * 6) == {"flood"}
    assert patterns(START + "".join(f"{number}.\n" for number in range(1, 12))) == set()
    assert patterns("The judges' scores:\n" + "9.5\n" * 6) == set()


def test_a_sentence_with_every_word_doubled_is_a_loop():
    assert echoes(" ".join(word for word in START.split() for _ in range(2)))
    assert not echoes("cat cat, dog dog, sun sun, hat hat, pen pen, cup cup, bus bus, map map")
    assert not echoes("bye bye now now bye bye now now bye bye now now bye bye now now")


def test_soup_with_the_function_words_of_prose_is_still_scored():
    text = " it to F ran, as el oil 5221ship new or any newanyhallowies-277777707777770\n713/erial"
    assert "soup" in patterns(text + "ship drorn33333) At on) At, At 3 top) in the")

"""The page shows refusals in the reader's language, and at the field that they are about."""

from playwright.sync_api import expect

from tests.web.visitor import PHONE


def test_a_wrong_field_is_told_at_the_field(visit):
    ann = visit(locale="nl-BE", viewport=PHONE).open()
    ann.expected_errors = ["status of 400"]
    name, target = ann.field("Je naam"), ann.field("Punten om te winnen")
    name.fill("\u3164")
    ann.button("Speel met vrienden").click()
    expect(name).to_have_accessible_description("Je naam: geef minstens één zichtbaar teken")
    name.fill("Ann")
    expect(ann[".fault"]).to_have_count(0)

    told = "Punten om te winnen: geef een geheel getal van 1 tot en met 1000"
    ann["summary"].click()
    for wrong in ("", "5000"):
        target.fill(wrong)
        ann["summary"].click()  # the refusal has to open it again
        ann.button("Speel met vrienden").click()
        expect(target).to_be_focused()
        expect(target).to_have_accessible_description(told)
    ann.field("Kloppen").uncheck()  # draws the form anew
    expect(ann[".fault"]).to_have_text(told)
    assert ann.serious_findings() == []

    target.fill("61")
    ann.button("Speel met vrienden").click()
    expect(ann[".invitation"]).to_be_visible()


def test_the_pages_language_goes_before_the_browsers(visit):
    ann = visit(locale="nl-BE").open()
    ann.expected_errors = ["status of 404"]
    ann.field("Taal").select_option("fr")
    ann.open("game/nothing")
    expect(ann[".dead-end [lang=fr]"]).to_have_text("Cette partie n’existe pas")


def test_a_name_that_runs_right_to_left_is_kept_apart_from_its_sentence(visit):
    said = (
        visit()
        .open()
        .page.evaluate(
            """import('/web/js/words/index.js').then(({ t }) =>
            ['שרה', 'Ann'].map((name) => t('waiting_for', { name })))"""
        )
    )
    assert said == ["Waiting for \u2068שרה\u2069", "Waiting for Ann"]

from playwright.sync_api import expect

HOSTILE = "![x](http://example.invalid/x.png) <b>"


def test_a_messy_export_is_understood(app, target, data_folder, tmp_path):
    table = target.assign(
        time=target["time"] / 30.4375,
        event=target["event"] + 1,
        age=target["age"].where(target.index > 2, "Unknown"),
        **{HOSTILE: ["Köln", "Zürich"] * 343},
    ).rename(columns={"event": "Status", "age": "AGE "})
    text = "Brustzentrum – Export;;;\n;;;\n" + table.to_csv(sep=";", decimal=",", index=False)
    (tmp_path / "export.csv").write_bytes(text.encode("cp1252"))

    app.go("Data").upload("Target cohort", tmp_path / "export.csv")
    app.upload("Source cohort", data_folder / "source.csv").sees("Which of them is the event?")
    app.choose("The event is", "2").sees("What is the time unit of each?").choose("Time unit", "months")
    app.page.get_by_role("combobox", name="Time unit").nth(1).click()
    app.page.get_by_role("option", name="days").click()
    app.sees("Ready.").sees("Event is 2: 298 of 683").sees("686 rows read, 3 left out, 683 used")

    app.choose("What the model may use to predict", HOSTILE).sees("No source has")
    app.page.keyboard.press("Escape")
    expect(app.page.locator("[data-testid=stMain] :is(img, b)")).to_have_count(0)
    app.go("Start").go("Data").sees("using 7 covariates")

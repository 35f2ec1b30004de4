def move_slider(app, label, key, presses=20):
    slider = app.page.get_by_role("slider", name=label)
    for _ in range(presses):
        slider.press(key)
    return app.wait()


def test_sliders_run_from_the_target_to_the_source_and_back_to_automatic(app):
    app.click("Try the example").sees("borrowed from Rotterdam").sees("best single fit")
    move_slider(app, "λη", "ArrowLeft").sees("0 of 9 are exactly zero").sees("your penalties")
    move_slider(app, "λη", "ArrowRight").sees("9 of 9 are exactly zero")
    app.click("Use these penalties for patients").go("Start").go("Model").sees("λη = ∞")
    app.sees("9 of 9 are exactly zero").click("Back to automatic").sees("best single fit")
    assert "adopted" not in app.text


def test_the_bootstrap_reports_its_failures(app):
    app.click("Try the synthetic example").sees("Synthetic registry")
    app.page.get_by_text("Coefficients, the bootstrap").click()
    app.click("Run 1,000 bootstrap").sees("1,000 resamples were fitted and 0 failed")


def test_a_simulation_runs_and_a_draw_reaches_the_model_page(app):
    app.go("Simulation").page.get_by_text("2. When pooling harms").click()
    app.wait().choose("Draws", "50").click("Run").sees("Error over 50 draws")
    for view, caption in {
        "Prediction error": "own patients",
        "Bias": "Of the effects",
        "Restricted mean": "mean time",
        "Coverage": "honest interval",
        "Sparsity": "exactly zero",
    }.items():
        app.page.get_by_role("radio", name=view).click()
        app.wait().sees(caption)
    app.click("Open this draw").sees("Synthetic target: 250 patients").sees("times as high here")

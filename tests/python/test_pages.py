import base64
import csv
import io
import json
import shutil

import numpy as np
import pytest
from conftest import HOSTILE_NAME, ROOT, lightproof, read_channels, report_in, write_exr
from playwright.sync_api import expect, sync_playwright
from skimage.io import imread


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def show(browser):
    """Opens a page, which must raise no error and ask for nothing else."""
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))

    def open_page(path):
        page.goto(path.as_uri())
        page.wait_for_selector("body[data-ready]")
        return page

    yield open_page
    page.close()
    assert not faults


def colour_at(page, selector, u, v):
    script = "(c, [u, v]) => [...c.getContext('2d').getImageData(u * c.width, v * c.height, 1, 1).data]"
    return page.eval_on_selector(selector, script, [u, v])[:3]


def point_at(page, u, v):
    canvas = page.locator("#viewer canvas")
    box = canvas.bounding_box()
    canvas.hover(position={"x": u * box["width"], "y": v * box["height"]})
    parts = page.eval_on_selector_all("#pixel span", "spans => spans.map((span) => span.lastChild.textContent)")
    return [[float(number) for number in part.split(",")] for part in parts[:3]]


def study_of(folder, scene, *options, frames=4):
    (folder / "scene.json").write_text(json.dumps(scene))
    quick = ["--runs", 2, "--frames", frames, "--target-error", 0.05]
    lightproof("study", folder / "scene.json", "-o", folder, *quick, *options)
    return folder


def effect(name):
    return {**json.loads((ROOT / f"scenes/effects/{name}.json").read_text()), "size": [32, 18]}


def page_data(folder):
    text = (folder / "report.html").read_text()
    return json.loads(text.partition('type="application/json">')[2].partition("</script>")[0])


def light_rows(folder):
    with (folder / "lights.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_the_first_screen_has_the_answer_and_lines_to_copy(show, study):
    page = show(study / "report.html")
    report = report_in(study)
    assert report["visible_share"] > 0.1
    assert page.inner_text("h1").startswith("A player would see it: the picture is ")
    assert f"{-report['energy_bias']['value']:.0%} too dark" in page.inner_text("h1")
    for part in ("#glance canvas", "#thresholds", "#to-do li >> nth=0"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    page.evaluate("() => { navigator.clipboard.writeText = async (text) => (window.copied = text); }")
    page.click("#to-do .paste button")
    assert page.evaluate("copied").splitlines() == [line.replace("=", " ") for line in report["fixes"]["set"]]

    script = """(all) => all.map((c) => c.getContext('2d').getImageData(0, 0, c.width, c.height).data
        .reduce((sum, byte) => sum + byte) / (c.width * c.height))"""
    now, fixed, truth = page.eval_on_selector_all("#before-after canvas", script)
    assert abs(fixed - truth) < abs(now - truth) / 2

    # The table is ranked by lost light, and the noisiest lights lose none.
    noisiest = max(report["lights"], key=lambda light: light["noise_share"])
    assert sum(light["energy_lost"]["value"] > noisiest["energy_lost"]["value"] for light in report["lights"]) >= 10
    own = f"[data-light='{noisiest['index']}']"
    page.hover(f"#lights tr{own}")
    expect(page.locator(f"#plan .chosen{own} .label")).to_be_visible()
    assert "lights nothing" in page.text_content("#in-image figcaption")


@pytest.mark.parametrize("crop", [None, [24, 8, 64, 48]])
def test_marks_and_pictures_are_where_the_lights_are(tmp_path, crop):
    """The camera looks straight down, with 12 pixels to the metre, under a ceiling and beside a wall."""
    spots = [[-1, 0.2, -1], [2, 0.2, 1]]
    scene = {
        "size": [96, 72],
        "ev100": 2,
        "camera": {"position": [0, 2, 0], "direction": [0, -1, 0], "up": [0, 0, -1], "orthographic_height": 6},
        "objects": [
            {"shape": "plane", "scale": 40},
            {"shape": "plane", "scale": 40, "position": [0, 3, 0]},
            {"shape": "box", "scale": [0.01, 3, 40], "position": [0.5, 1.5, 0]},
        ],
        "lights": [{"type": "point", "position": spot, "intensity": 5, "range": 1} for spot in spots],
    }
    study_of(tmp_path, scene, "--advice", 0, *(["--crop", ",".join(map(str, crop))] if crop else []))
    left, top, width, height = crop or [0, 0, 96, 72]
    data = page_data(tmp_path)
    plan = data["plan"]

    def greys(address):
        return imread(io.BytesIO(base64.b64decode(address.partition(",")[2])))[..., 1]

    for index, (x, _, z) in enumerate(spots):
        mark = data["marks"][str(index)]
        assert mark["image"] == pytest.approx([(48 + 12 * x - left) / width, (36 + 12 * z - top) / height], abs=1e-4)
        on_plan = (np.array(mark["plan"]) - plan["camera"]) * [plan["width"], plan["width"] / plan["aspect"]]
        assert on_plan == pytest.approx([x, z], abs=1e-3)
        picture = greys(mark["picture"])
        middle = (np.argwhere(picture > 128).mean(axis=0) + 0.5) / picture.shape
        assert middle[::-1] == pytest.approx(mark["image"], abs=0.02)
    row = greys(plan["picture"])[2]
    walls = (np.flatnonzero(row > 200) + 0.5) / len(row)
    assert len(walls) > 0 and (walls - plan["camera"][0]) * plan["width"] == pytest.approx(0.5, abs=0.03)


def test_an_unreal_light_comes_back_as_it_was_typed(tmp_path):
    samples = ROOT / "tests/io/samples"
    lightproof("import", samples / "actors.t3d", "-o", tmp_path / "level.json")
    scene = {**json.loads((tmp_path / "level.json").read_text()), "size": [32, 18]}
    study_of(tmp_path, {**scene, "objects": [{"shape": "plane", "scale": 99}]}, "--advice", 0)
    bulb = light_rows(tmp_path)[0]
    assert [bulb[axis] for axis in "xyz"] == ["1", "3", "2"]
    assert "RelativeLocation=(X=100.000000,Y=200.000000,Z=300.000000)" in (samples / "actors.t3d").read_text()
    assert [bulb[f"editor_{axis}"] for axis in "xyz"] == ["100", "200", "300"]


@pytest.mark.parametrize(
    ("generator", "placement", "key", "location", "words"),
    [
        ("Unreal Engine 5.4", {}, {}, [0, -200, 10], "Location Z +71 cm (to 81)"),
        ("Khronos glTF Blender I/O v4.3", {}, {}, [0, 2, 0.1], "Location Z +0.71 m (to 0.81)"),
        ("Khronos glTF Blender I/O v4.3", {"position": [1, 0, 0]}, {}, None, None),
        ("Unreal Engine 5.4", {}, {"editor": "none"}, None, None),
    ],
)
def test_advice_is_in_the_terms_of_the_editor(request, tmp_path, generator, placement, key, location, words):
    model = {"asset": {"version": "2.0", "generator": generator}, "scenes": [{"nodes": []}]}
    (tmp_path / "level.gltf").write_text(json.dumps(model))
    scene = effect("sunk") | key
    scene["objects"].append({"file": "level.gltf", **placement})
    light = report_in(study_of(tmp_path, scene, "--advice", 1 if words else 0))["lights"][0]
    assert light["position"] == [0, 0.1, -2] and (light["editor"] or {}).get("location") == location
    if words:
        assert float(light_rows(tmp_path)[0]["editor_move_z"]) == light["editor"]["move"][2]
        assert words in request.getfixturevalue("show")(tmp_path / "report.html").text_content("#to-do")


def test_a_moving_scene_can_be_scrubbed_and_its_trails_are_named(show, tmp_path):
    options = ["--advice", 0, "--size", "64x36", "--set", "Temporal.NeighborhoodClampScale=10"]
    page = show(study_of(tmp_path, effect("moving-shadow"), *options, frames=16) / "report.html")
    assert page.evaluate("reelMaps.ghosting.shareAbove(0.1)") > 0.05 and "trails" in page.inner_text("h1")
    expect(page.locator("#reel-maps canvas")).to_have_count(2)

    def screens(frame):
        page.fill("#scrub", str(frame))
        assert page.inner_text("#moment").startswith(f"frame {frame},")
        return page.eval_on_selector_all(".screens canvas", "all => all.map((canvas) => canvas.toDataURL())")

    assert len({*screens(3), *screens(12)}) == 4
    page.click("#play")
    expect(page.locator("#moment")).not_to_contain_text("frame 12,")


def test_shots_are_ranked_and_linked(show, study, tmp_path):
    scene = json.loads((study / "scene.json").read_text()) | {"size": [32, 18]}
    above = {"name": HOSTILE_NAME, "position": [2, 3, 3], "look_at": [2, 0, 0]}
    scene["cameras"] = [{"name": "door", **scene.pop("camera")}, above]
    report = report_in(study_of(tmp_path, scene, "--camera", "all", "--advice", 2, "--set", "MaxShadingWeight=4"))
    page = show(tmp_path / "report.html")
    assert page.inner_text("h1") == "A player would see it in 2 of 2 shots."
    assert page.locator("#ranking .name").all_text_contents() == [shot["name"] for shot in report["shots"]]
    assert report["fixes"]["set"][0].replace("=", " ") in page.text_content("#to-do .paste")
    assert report["shots"][0]["noisiest_light"]["name"] in page.text_content("#shots .card")
    assert page.locator("img:not([src^='data:image/'])").count() == 0
    page.click("#ranking a")
    assert page.url == (tmp_path / report["shots"][0]["folder"] / "report.html").as_uri()


def test_names_are_shown_as_text(show, study):
    page = show(study / "report.html")
    assert page.locator("#findings p").all_text_contents() == report_in(study)["findings"]
    page.click("#more-lights")
    assert HOSTILE_NAME in page.locator("#lights td .name").all_text_contents()
    assert HOSTILE_NAME in page.text_content("#advice")
    assert "Region: <b>" in page.text_content("#parts")
    assert page.locator("img:not([src^='data:image/'])").count() == 0 and page.title().endswith("Lightproof")


def test_pixel_values_are_those_of_the_files_at_any_zoom(show, study):
    page = show(study / "report.html")
    files = [(read_channels(study / "reference.exr"), ""), (read_channels(study / "realtime.exr"), "single_run.")]
    pixels = set()
    for _ in range(3):
        (x, y), *shown = point_at(page, 0.7, 0.8)
        pixels.add((x, y))
        for values, (channels, prefix) in zip(shown, files, strict=True):
            # Half a step, and three digits.
            assert values == pytest.approx([channels[prefix + c][int(y), int(x)] for c in "RGB"], rel=0.01)
        page.click("#zoom-in")
    assert len(pixels) == 3


def test_wipe_flip_and_exposure(show, tmp_path):
    flat = [write_exr(tmp_path / f"{value}.exr", {"RGB": np.full((40, 60, 3), value, np.float32)}) for value in (1, 2)]
    lightproof("compare", *flat, "-o", tmp_path)
    page = show(tmp_path / "report.html")

    def sides():
        return [colour_at(page, "#viewer canvas", u, 0.5)[0] for u in (0.25, 0.75)]

    assert page.inner_text("h1") == report_in(tmp_path)["findings"][0] and page.is_hidden("#opening")
    dark, bright = sides()
    assert dark < bright
    page.locator("#viewer canvas").click(position={"x": 20, "y": 100})
    assert sides() == [bright, bright]
    page.keyboard.press("Space")
    assert sides() == [bright, bright]
    page.keyboard.press("Space")
    assert sides() == [dark, dark]
    page.fill("#exposure", "1")
    assert sides() == pytest.approx([bright, bright], abs=1)


def test_each_bar_brings_up_its_map_and_maps_follow_the_zoom(show, study):
    page = show(study / "report.html")
    expect(page.locator("#cause h3")).to_contain_text("the weight cap")
    red, _, blue = colour_at(page, "#cause canvas", 0.5, 0.9)
    assert blue > red + 30

    def picture():
        return page.eval_on_selector("#cause canvas", "canvas => canvas.toDataURL()")

    before = picture()
    page.click("#zoom-in")
    assert picture() != before
    page.get_by_role("button", name="downsampling").click()
    expect(page.locator("#cause h3")).to_contain_text("downsampling")
    expect(page.get_by_role("button", name="grid overflow")).to_be_disabled()


def test_the_lights_rank_by_any_heading_and_a_phone_needs_no_sideways_scroll(show, study):
    page = show(study / "report.html")
    page.get_by_role("button", name="Samples wasted").click()
    assert "hidden" in page.text_content("#lights tr:nth-child(2)")
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_pure_noise_at_1080p_stays_under_15_mb(show, tmp_path):
    random = np.random.default_rng(3)
    files = [
        write_exr(tmp_path / f"{i}.exr", {"RGB": random.exponential(1, (1080, 1920, 3)).astype(np.float16)})
        for i in range(5)
    ]
    lightproof("compare", *files, "-o", tmp_path)
    assert (tmp_path / "report.html").stat().st_size < 15e6
    expect(show(tmp_path / "report.html").locator("#maps canvas")).to_have_count(4)


def test_a_sweep_plots_every_point(show, study):
    lightproof(
        "sweep",
        study / "scene.json",
        "-o",
        study,
        "--size",
        "48x27",
        "--frames",
        4,
        "--search",
        6,
        "--budget",
        "rays<1",
    )
    page = show(study / "sweep.html")
    assert page.locator("#points tr").count() == 7
    assert page.locator("#fronts svg").count() == 3
    assert "r.MegaLights.NumSamplesPerPixel " in page.text_content("#console")


def test_methods_are_set_side_by_side_with_the_figures_of_their_own_reports(show, study, tmp_path):
    options = ["--size", "48x27", "--runs", 3, "--frames", 2, "--advice", 0, "--target-error", 0.05]
    methods = ["megalights", "restir", "clustered:DefaultShadowMethod=1"]
    choices = [word for method in methods for word in ("--method", method)]
    summary = lightproof("study", study / "scene.json", "-o", tmp_path, *options, *choices)
    listed = json.loads((tmp_path / "report.json").read_text())["methods"]
    assert [method["label"] for method in listed] == methods
    page = show(tmp_path / "report.html")
    links = set(page.eval_on_selector_all("a", "links => links.map((link) => link.href)"))
    for method in listed:
        own = json.loads((tmp_path / method["folder"] / "report.json").read_text())
        assert method["energy_bias"] == own["energy_bias"]
        assert ("shadow_pages_marked" in own["per_frame"]) == ("DefaultShadowMethod" in method["label"])
        assert (tmp_path / method["folder"] / "report.html").as_uri() in links
        assert method["label"] in summary


def test_a_calibration_shows_its_settings_and_names_as_text(show, tmp_path):
    scene = tmp_path / "<img src=x>.json"
    shutil.copy(ROOT / "scenes/calibration/dim-lights.json", scene)
    options = ["--frames=2", "--cvars", ROOT / "scenes/calibration/unfiltered.ini"]
    lightproof("simulate", scene, *options, "--size=64x36", "--set=FadeWeakLights.Width=2", "-o", tmp_path / "a.exr")
    lightproof("calibrate", scene, tmp_path / "a.exr", *options, "-o", tmp_path / "fit")
    page = show(tmp_path / "fit/report.html")
    assert "<img src=x>" in page.text_content("#subject")
    assert page.locator("#guesses tr.chosen td:first-child").all_text_contents() == ["FadeWeakLights.Width"]
    assert page.text_content("#ini") == (tmp_path / "fit/calibrated.ini").read_text()
    assert page.eval_on_selector_all("img", "all => all.map((img) => img.naturalWidth > 0)") == [True] * 6

"""The HTML report in a real browser."""

from playwright.sync_api import sync_playwright

# The lowest contrast of any text against the nearest background behind it.
LEAST_CONTRAST = """() => {
  const light = colour => colour.match(/[\\d.]+/g).slice(0, 3).map(c => ((c / 255 + .055) / 1.055) ** 2.4)
    .reduce((sum, c, n) => sum + c * [.2126, .7152, .0722][n], .05);
  const behind = e => getComputedStyle(e).backgroundColor.startsWith("rgba") ? behind(e.parentElement) : e;
  return Math.min(...[...document.querySelectorAll("main *")].map(e => {
    const ratio = light(getComputedStyle(e).color) / light(getComputedStyle(behind(e)).backgroundColor);
    return Math.max(ratio, 1 / ratio);
  }));
}"""


def test_the_page_in_light_and_dark(blocked, tool):
    address, chromium = (blocked.root / "out/r.html").as_uri(), tool("chromium")
    requests, backgrounds = set(), set()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        for scheme, width in (("light", 1200), ("dark", 420)):
            page = browser.new_page(color_scheme=scheme, viewport={"width": width, "height": 800}, offline=True)
            page.on("request", lambda request: requests.add(request.url))
            page.goto(address)
            backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
            assert page.evaluate(LEAST_CONTRAST) >= 4.5
            assert page.evaluate("document.compatMode == 'CSS1Compat' && document.body.scrollWidth <= innerWidth")

        assert page.title() == page.inner_text("main > :first-child") == "driftgate: BLOCKED"
        assert (page.locator("script, img").count(), requests, len(backgrounds)) == (0, {address}, 2)
        page.click("a:text('line 5')")
        assert "<script>document.title=1</script>" in page.inner_text(":target")
        assert page.inner_text(":target mark.blocked") == "parse_coupon()"
        assert "line_total" in page.locator(".source mark.passed").all_inner_texts()
        assert "@team" in page.inner_text("tr:has-text('OVERRIDDEN')")
        assert page.inner_text("tr:has(meter)").split()[:5] == ["fee", "shop/fee.py", "2/2", "(100%)", "2/5"]
        assert "if n <= 0:" in page.inner_text(".line:has-text('if n < 0:') + .card ins")

package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** A real browser, from {@code chromium} and {@code chromedriver} on the PATH. */
final class Chromium implements AutoCloseable {
  private static final Path SCREENSHOTS = Path.of("target/screenshots");
  private static final boolean TAKES_PICTURES = Boolean.getBoolean("screenshots");
  private static final int MAX_TABS = 100;

  final ChromeDriver driver;

  Chromium() {
    var options = new ChromeOptions().setBinary(onPath("chromium"));
    options.addArguments(
        "--headless",
        "--window-size=1280,1100",
        "--disable-gpu",
        "--disable-dev-shm-usage",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-quic",
        "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost");
    options.setAcceptInsecureCerts(true); // A test's server signs its own.
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox"); // It will not start as root otherwise.
    }
    driver =
        new ChromeDriver(
            new ChromeDriverService.Builder()
                .usingDriverExecutable(onPath("chromedriver"))
                .withTimeout(Duration.ofMinutes(2))
                .build(),
            options);
  }

  private static File onPath(String program) {
    return Stream.of(System.getenv("PATH").split(File.pathSeparator))
        .map(folder -> new File(folder, program))
        .filter(File::canExecute)
        .findFirst()
        .orElseThrow(() -> new IllegalStateException("Install " + program + ", as .ci/run does."));
  }

  String text() {
    return driver.findElement(By.tagName("body")).getText();
  }

  /** Waits until the page shows all of some texts. */
  void sees(String... texts) {
    RemoteFixture.eventually()
        .ignoreExceptionsInstanceOf(WebDriverException.class)
        .untilAsserted(() -> assertThat(text()).contains(texts));
  }

  List<WebElement> all(String selector) {
    return driver.findElements(By.cssSelector(selector));
  }

  /** Clicks the first enabled link or button with a text. An open dialog hides those behind it. */
  void click(String text) {
    RemoteFixture.eventually()
        .ignoreExceptionsInstanceOf(WebDriverException.class)
        .untilAsserted(
            () -> {
              List<WebElement> found =
                  all(all("dialog[open]").isEmpty() ? "a, button" : "dialog[open] button").stream()
                      .filter(element -> element.getText().equals(text))
                      .filter(element -> !"true".equals(element.getDomAttribute("aria-disabled")))
                      .limit(1)
                      .toList();
              assertThat(found).as("'%s' in %s", text, text()).isNotEmpty();
              found.get(0).click();
            });
  }

  void press(CharSequence... keys) {
    new Actions(driver).sendKeys(keys).perform();
  }

  String focused() {
    return driver.switchTo().activeElement().getText();
  }

  void tabTo(String text) {
    for (int i = 0; i < MAX_TABS && !focused().equals(text); i++) {
      press(Keys.TAB);
    }
    assertThat(focused()).isEqualTo(text);
  }

  /** Returns the errors since the last call: those of scripts, of requests and of the CSP. */
  List<String> complaints() {
    return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
        .map(LogEntry::getMessage)
        .toList();
  }

  List<String> dialogButtons() {
    return all("dialog[open] button").stream()
        .filter(WebElement::isDisplayed)
        .map(WebElement::getText)
        .toList();
  }

  /** Returns the names, tabs and buttons that are cut short or lie beyond the window's edge. */
  List<?> clipped() {
    return (List<?>)
        driver.executeScript(
            """
        const edge = document.documentElement.clientWidth + 1;
        return [...document.querySelectorAll('html, nav, nav a, h1, button, input, .name, .name > *, .scroll, dialog')]
          .filter((it) => it.checkVisibility())
          .filter((it) => it.getBoundingClientRect().right > edge || (!it.matches('input') && it.scrollWidth > it.clientWidth + 1))
          .map((it) => `${it.localName}.${it.className}: ${it.textContent.slice(0, 80)}`);
        """);
  }

  /** Does something in a window as wide as a small phone's. */
  void narrow(Runnable look) {
    driver.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", 360, "height", 740, "deviceScaleFactor", 1, "mobile", false));
    try {
      look.run();
    } finally {
      driver.executeCdpCommand("Emulation.clearDeviceMetricsOverride", Map.of());
    }
  }

  /**
   * With {@code -Dscreenshots=true}, saves the page wide, narrow and dark, for people to look at.
   */
  void photograph(String name) {
    if (TAKES_PICTURES) {
      setTheme("dark");
      save(name + "-dark");
      setTheme("light");
      save(name);
      narrow(() -> save(name + "-360"));
    }
  }

  private void setTheme(String theme) {
    driver.executeCdpCommand(
        "Emulation.setEmulatedMedia",
        Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", theme))));
  }

  private void save(String name) {
    Object whole =
        driver.executeScript(
            "return { x: 0, y: 0, width: innerWidth, height: document.documentElement.scrollHeight, scale: 1 };");
    Object png =
        driver
            .executeCdpCommand(
                "Page.captureScreenshot", Map.of("clip", whole, "captureBeyondViewport", true))
            .get("data");
    try {
      Files.createDirectories(SCREENSHOTS);
      Files.write(SCREENSHOTS.resolve(name + ".png"), Base64.getDecoder().decode((String) png));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    driver.quit();
  }
}

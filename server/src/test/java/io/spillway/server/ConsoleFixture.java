package io.spillway.server;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.openqa.selenium.Keys;

/**
 * A broker for each test, and one real browser for all. Pictures go to {@code target/screenshots}.
 */
@Tag("slow")
abstract class ConsoleFixture extends HttpFixture {
  static Chromium browser;

  @BeforeAll
  static void startTheBrowser() {
    if (browser == null) {
      browser = new Chromium();
      Runtime.getRuntime().addShutdownHook(new Thread(browser::close));
    }
  }

  @BeforeEach
  final void forgetEarlierComplaints() {
    browser.complaints();
  }

  @AfterEach
  final void leaveThePage() {
    browser.driver.get("about:blank");
  }

  final void open(String page) {
    browser.driver.get(origin + "/#/" + page);
  }

  static void logIn(String user, String password) {
    browser.sees("Password");
    browser.all("input[name=user]").get(0).clear();
    browser.all("input[name=user]").get(0).sendKeys(user, Keys.TAB, password, Keys.ENTER);
  }
}

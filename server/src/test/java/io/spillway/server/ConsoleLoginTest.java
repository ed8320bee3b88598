package io.spillway.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.Session;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.WebElement;

/** Who gets into the console, and what each user is offered there. */
class ConsoleLoginTest extends ConsoleFixture {
  private static final String USERS =
      "users.ann=hush&users.eye=e&users.team=t&rights.ann.manage=%3E&rights.ann.send=%3E"
          + "&rights.eye.view=%3E&rights.team.manage=team.%3E";

  private void sendAsAnn(String queue, String... texts) throws Exception {
    Session session = connect(listener.url() + "?user=ann&password=hush").createSession();
    send(session, queue, texts);
  }

  private static List<String> offered() {
    return browser.all("nav a, main button").stream()
        .filter(WebElement::isDisplayed)
        .map(WebElement::getText)
        .toList();
  }

  @Test
  void aLoginLeadsToThePageAskedForAndALogoutLeavesNothing() throws Exception {
    serve(USERS);
    sendAsAnn("orders", "a secret");
    open("queue?name=orders");
    logIn("ann", "wrong");
    browser.sees("password is wrong");
    browser.photograph("login");
    logIn("ann", "hush");
    browser.sees("a secret", "ann", "Log out");
    assertThat(browser.driver.executeScript("return document.cookie")).isEqualTo("");

    browser.driver.navigate().refresh();
    browser.click("Queues");
    browser.click("Log out");
    browser.sees("Password");
    browser.driver.navigate().back();
    browser.driver.navigate().refresh();
    browser.sees("Password");
    assertThat(browser.text()).doesNotContain("a secret", "ann", "ended");
  }

  @Test
  void aSessionExpiresThoughItsPageKeepsPolling() throws Exception {
    serve(USERS + "&httpSessionTimeout=3s");
    open("queues");
    logIn("ann", "hush");
    eventually().until(() -> log().contains("action=login result=done"));
    browser.sees("Your session has ended", "Password");
    assertThat(offered()).containsExactly("Log in");
  }

  @Test
  void anOpenPageFollowsAReload() throws Exception {
    serve(USERS);
    sendAsAnn("orders", "a secret");
    open("queue?name=orders");
    logIn("ann", "hush");
    browser.sees("a secret");

    reloadAccounts("users.ann=hush&rights.ann.view=%3E");
    browser.sees("View only", "Reading messages needs");
    assertThat(browser.text()).doesNotContain("a secret");

    reloadAccounts("users.ann=other");
    browser.sees("Your session has ended");
  }

  @Test
  void aViewerIsOfferedNothingThatWouldBeRefused() throws Exception {
    serve(USERS);
    sendAsAnn("DLQ", "a secret");
    open("");
    logIn("eye", "e");
    List<String> tabs =
        List.of("Overview", "Queues", "Topics", "Dead letters", "Connections", "Transactions");
    Map<String, String> pages =
        Map.of(
            "",
            "Memory",
            "queues",
            "DLQ",
            "queue?name=DLQ",
            "Reading messages needs",
            "topics",
            "No topic",
            "dead-letters",
            "DLQ",
            "connections",
            "Spillway",
            "transactions",
            "No work is open");
    browser.sees("View only");
    pages.forEach(
        (page, text) -> {
          open(page);
          browser.sees(text);
          eventually()
              .ignoreExceptions()
              .until(() -> !browser.text().contains("Loading") && offered().containsAll(tabs));
          assertThat(offered())
              .as(page)
              .containsAll(tabs)
              .allMatch(it -> tabs.contains(it) || it.equals("Cluster"));
          assertThat(browser.text()).doesNotContain("a secret");
        });
    open("queue?name=DLQ");
    browser.sees("Reading messages needs");
    browser.photograph("view-only");
    assertThat(browser.complaints()).isEmpty();
    assertThat(log()).doesNotContain("result=refused");
  }

  @Test
  void aUserOfSomeQueuesHasAnOverviewOfThose() throws Exception {
    serve(USERS);
    sendAsAnn("team.jobs", "1", "2", "3");
    sendAsAnn("payroll", "4");
    open("");
    logIn("team", "t");
    browser.sees("Only the queues that you may see", "Needs attention", "team.jobs", "Messages\n3");
    browser.photograph("overview-partial");
    assertThat(browser.text()).doesNotContain("payroll", "Connections", "Back up");
    assertThat(browser.complaints()).isEmpty();
  }

  @Test
  void overHttpsTheCookieIsSecure() throws Exception {
    Path keys = directory.resolve("keys");
    String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
    Process made =
        new ProcessBuilder(
                keytool,
                "-genkeypair",
                "-keyalg",
                "EC",
                "-dname",
                "CN=broker",
                "-ext",
                "SAN=ip:127.0.0.1",
                "-keystore",
                keys.toString(),
                "-storepass",
                "store-secret",
                "-J-XX:TieredStopAtLevel=1")
            .start();
    assertThat(made.waitFor()).isZero();
    serve(USERS + "&keyStore=" + keys + "&keyStorePassword=store-secret");
    origin = origin.replace("http:", "https:");

    open("queues");
    logIn("ann", "hush");
    browser.click("Send…");
    browser.sees("Send a test message");
    browser.press("orders\n");
    browser.sees("to the new queue “orders”");
    Map<String, Object> jar =
        browser.driver.executeCdpCommand(
            "Network.getCookies", Map.of("urls", List.of(origin + "/api/session")));
    assertThat(JSON.valueToTree(jar).findParents("name"))
        .filteredOn(cookie -> cookie.get("name").asText().endsWith("-" + httpPort))
        .singleElement()
        .matches(cookie -> cookie.get("secure").asBoolean() && cookie.get("httpOnly").asBoolean());
    assertThat(browser.complaints()).isEmpty();
  }

  @Test
  void anotherSitesPageCannotUseTheSession() throws Exception {
    serve(USERS);
    sendAsAnn("orders", "kept");
    open("queue?name=orders");
    logIn("ann", "hush");
    browser.sees("kept");

    // Another port of the same host is the harder case, since the browser sends it the cookie.
    int port = serveAnEmptyPage();
    for (String host : List.of("127.0.0.1", "localhost")) {
      browser.driver.get("http://" + host + ":" + port + "/");
      Object read =
          browser.driver.executeAsyncScript(
              """
              const [api, done] = arguments;
              const headers = { 'Content-Type': 'application/json', 'X-Spillway-Console': 'true' };
              const post = { method: 'POST', credentials: 'include', body: '{"name":"orders"}', headers };
              Promise.allSettled([
                fetch(`${api}queue/purge`, post),
                fetch(`${api}queue/purge`, { ...post, mode: 'no-cors' }),
                fetch(`${api}logout`, { ...post, mode: 'no-cors', body: '{}' }),
                fetch(`${api}queue/messages?name=orders`, { credentials: 'include', headers }),
              ].map((call) => call.then((answer) => answer.text())))
                .then((all) => done(all.map(({ value }) => value ?? '').join('')));
              """,
              origin + "/api/");
      assertThat(read).isEqualTo("");
      browser.driver.executeScript(
          """
          const form = Object.assign(document.createElement('form'), { action: arguments[0], method: 'post', enctype: 'text/plain' });
          document.body.append(form);
          form.submit();
          """,
          origin + "/api/queue/purge");
      browser.sees("A page from another site may not change this broker.");
    }

    open("queue?name=orders");
    browser.sees("kept", "Log out");
  }

  private int serveAnEmptyPage() throws Exception {
    var site = closeLater(new ServerSocket(freePort(), 9, InetAddress.getLoopbackAddress()));
    inAnotherThread(
        () -> {
          while (true) {
            Socket visitor = site.accept(); // It throws once the test has closed the site.
            inAnotherThread(() -> answer(visitor));
          }
        });
    return site.getLocalPort();
  }

  private static boolean answer(Socket visitor) throws Exception {
    try (visitor) {
      visitor.setSoTimeout((int) Duration.ofMinutes(1).toMillis());
      var request = new BufferedReader(new InputStreamReader(visitor.getInputStream(), UTF_8));
      boolean asked = request.lines().anyMatch(String::isEmpty);
      visitor
          .getOutputStream()
          .write("HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n<p>Elsewhere".getBytes(UTF_8));
      return asked;
    }
  }
}

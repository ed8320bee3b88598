package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The console's logins, as a browser would make them. */
class HttpSessionTest extends HttpFixture {
  private static final String USERS =
      "users.ann=hush&users.bob=b&rights.ann.manage=%3E&rights.bob.view=a.%3E";

  private String cookie = "other=1";

  private Answer asConsole(String method, String path, Map<String, ?> body) throws Exception {
    String json = method.equals("POST") ? JSON.writeValueAsString(body) : "";
    return ask(
        method,
        "/api/" + path,
        json,
        "X-Spillway-Console",
        "true",
        "Content-Type",
        "application/json",
        "Cookie",
        cookie);
  }

  private Answer read(String path) throws Exception {
    return asConsole("GET", path, Map.of());
  }

  private Answer logIn(String user, String password) throws Exception {
    Answer answer = asConsole("POST", "login", Map.of("user", user, "password", password));
    cookie = "other=1; " + answer.header("Set-Cookie").split(";", 2)[0];
    return answer;
  }

  @Test
  void aLoginLastsUntilItsLogoutAndBothAreAudited() throws Exception {
    serve(USERS);
    assertThat(read("session").json().get("via").asText()).isEqualTo("NONE");
    read("overview").isRefused(401, "user name and password");
    assertThat(read("overview").header("WWW-Authenticate")).doesNotContain("Basic");
    logIn("ann", "wrong").isRefused(401, "wrong");

    assertThat(logIn("ann", "hush").header("Set-Cookie"))
        .containsIgnoringCase("HttpOnly")
        .contains("SameSite=Strict", "-" + httpPort + "=")
        .doesNotContain("Path", "Max-Age");
    JsonNode session = read("session").json();
    assertThat(session.get("user").asText()).isEqualTo("ann");
    assertThat(session.get("managesAll").asBoolean()).isTrue();
    read("overview").json();
    ask("GET", "/api/overview", "", "Cookie", cookie).isRefused(401, "user name and password");

    assertThat(asConsole("POST", "logout", Map.of()).header("Set-Cookie")).contains("Max-Age=0");
    login = "ann:hush"; // What a browser remembers must not undo the logout.
    read("overview").isRefused(401, "session has ended");
    cookie = "other=1";
    read("overview").isRefused(401, "user name and password");
    get("/api/overview").json();

    assertThat(log())
        .contains(
            "action=login result=refused",
            "action=login result=done target=\"console\"",
            "action=logout result=done target=\"console\"")
        .doesNotContain("hush");
  }

  @Test
  void aSessionFollowsAReload() throws Exception {
    serve(USERS);
    logIn("ann", "hush").json();

    reloadAccounts("users.ann=hush&rights.ann.view=%3E");
    read("overview").json();
    read("jobs").isRefused(403, "'manage'");
    assertThat(read("session").json().get("managesSome").asBoolean()).isFalse();

    reloadAccounts("users.ann=new&allowAnonymous=true");
    read("overview").isRefused(401, "session has ended");
    reloadAccounts(USERS);
    read("overview").isRefused(401, "session has ended");

    logIn("bob", "b").json();
    reloadAccounts("users.ann=hush");
    assertThat(read("session").json().get("via").asText()).isEqualTo("ENDED");
  }

  @Test
  void anotherSiteCanNeitherLogInNorOut() throws Exception {
    serve(USERS);
    for (String path : new String[] {"/api/login", "/api/logout", "/api/session/renew"}) {
      ask("POST", path, "{}", "Content-Type", "application/json", "Sec-Fetch-Site", "same-site")
          .isRefused(403, "another site");
      get(path).isRefused(405, "POST");
    }
  }
}

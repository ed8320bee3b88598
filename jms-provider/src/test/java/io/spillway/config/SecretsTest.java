package io.spillway.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.jms.SpillwayConnectionFactory;
import io.spillway.jndi.SpillwayInitialContextFactory;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.io.StringReader;
import java.util.Properties;
import java.util.Random;
import java.util.concurrent.Callable;
import javax.naming.NamingException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No password is in an error, a log line or a {@code toString}, however badly it was written. */
class SecretsTest {
  /** Each piece of a password has this in it, and no key or message does. */
  private static final String MARK = "ZQZQ";

  private static final int ROUNDS = 400;

  private final Random random = new Random(20_240_607);

  private String any(String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  /** A password's key, with up to one letter dropped, doubled, swapped or in the wrong case. */
  private String key() {
    var key =
        new StringBuilder(
            any(
                "password",
                "jms.password",
                "trustStorePassword",
                "keyStorePassword",
                "keyPassword"));
    int at = random.nextInt(key.length() - 1);
    char letter = key.charAt(at);
    return switch (random.nextInt(8)) {
      case 0 -> key.deleteCharAt(at).toString();
      case 1 -> key.insert(at, letter).toString();
      case 2 -> key.deleteCharAt(at).insert(at + 1, letter).toString();
      case 3 -> key.replace(at, at + 1, String.valueOf(Character.toUpperCase(letter))).toString();
      default -> key.toString();
    };
  }

  private String password() {
    var password = new StringBuilder(MARK);
    for (int pieces = random.nextInt(3); pieces > 0; pieces--) {
      password.append(
          any("&", ";", ",", "?", "#", ")", "(", "@", "=", ":", " ", "%", "%FF", "/", "\n"));
      password.append(MARK);
    }
    return password + any("", "", "=", "==");
  }

  private String option() {
    return random.nextInt(4) > 0 ? optionWithASign() : any(key(), key() + " ", "users.ann ") + MARK;
  }

  /** Behind a wrong separator, only its sign tells a password's key from part of a name. */
  private String optionWithASign() {
    return (random.nextInt(8) == 0 ? "users.ann" : key())
        + any("=", "=", "=", " = ", "==", ":", ": ")
        + password();
  }

  private String url() {
    String before =
        any(
            "sslEnabled=true",
            "user=ann",
            "prefetch=1",
            "ha=true",
            "timeout=5",
            "trustStore=t.p12",
            "broker.persistent=false",
            "redeliveryPolicy.maximumRedeliveries=1");
    String query =
        any(
            option(),
            before + "&" + option(),
            before + any(";", ",", "?", " ", "&amp;", "\n", "") + optionWithASign());
    return any(
            "vm://a?%s",
            "tcp://h:1?%s",
            "tcp://h:1;%s",
            "tcp://h:1/%s",
            "htp://h?%s",
            "failover:(ssl://h:1?%s,ssl://i:2)?randomize=false",
            "(tcp://h:1,tcp://i:2)?%s",
            "failover:tcp://h:1?%s",
            "vm:(broker:()?%s)",
            "\"tcp://h:1?%s\"")
        .replace("%s", query);
  }

  /** All that an attempt logs, throws or returns, as text. */
  private static String shownBy(Callable<Object> attempt) throws Exception {
    PrintStream usual = System.err;
    var shown = new ByteArrayOutputStream();
    var out = new PrintStream(shown, true, UTF_8);
    System.setErr(out);
    try {
      out.println(attempt.call());
    } catch (IllegalArgumentException | NamingException e) {
      for (Throwable cause = e; cause != null; cause = cause.getCause()) {
        out.println(cause);
      }
    } finally {
      System.setErr(usual);
    }
    return shown.toString(UTF_8);
  }

  private static void assertHidden(String input, Callable<Object> attempt) throws Exception {
    assertThat(shownBy(attempt)).as(input).isNotBlank().doesNotContain(MARK);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "tcp://h:1?sslEnabled=true;trustStorePasword=ZQZQ",
        "tcp://h:1?password=ab&ZQZQ==",
        "tcp://h:1?user=ann;pasword=ZQZQ",
        "failover:(tcp://h:1?password=ab)?ZQZQ=",
        "tcp://ann:ZQZQ@h:1",
        "tcp://ann:1?ZQZQ@h:1"
      })
  void aMisspeltOrSplitPasswordIsNotShown(String url) throws Exception {
    assertHidden(url, () -> new SpillwayConnectionFactory(url));
  }

  @Test
  void noUrlShowsAPassword() throws Exception {
    for (int round = 0; round < ROUNDS * 3; round++) {
      String url = url();
      assertHidden(
          url,
          () ->
              new SpillwayConnectionFactory(url) + " " + BrokerUrl.parse(url).settings().client());
    }
  }

  @Test
  @Tag("slow")
  void noJndiFileShowsAPassword() throws Exception {
    for (int round = 0; round < ROUNDS; round++) {
      String file =
          any(
              "java.naming.provider.url=" + url(),
              option(),
              "connection.ConnectionFactory." + option(),
              any("userName=ann", "dataDir=data", "prefetch=1")
                  + any("\\\n", " ", ";")
                  + optionWithASign());
      assertHidden(
          file,
          () -> {
            var environment = new Properties();
            environment.load(new StringReader(file));
            return new SpillwayInitialContextFactory()
                .getInitialContext(environment)
                .lookup("ConnectionFactory");
          });
    }
  }
}

package io.spillway.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A value is read as its writer meant it, or refused with the cause. */
class MisreadValuesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '§',
      textBlock =
          """
          clientId                      | "shop"                   | quotes
          user                          | 'ann'                    | quotes
          deadLetterQueue               | “dead”                   | quotes
          dataDir                       | '/var/shop'              | quotes
          rights.ann.send               | "orders.>"               | quotes
          rights.ann.send               | orders.>, "news"         | commas
          rights.ann.send               | orders.> news.>          | commas
          rights.ann.send               | orders;news              | commas
          rights.ann.send               | [orders, news]           | commas
          destination."a.>".maxBytes    | 1GB                      | quotes
          rights.ann.send               | orders.> # for the shop  | comment
          dataDir                       | /var/shop #old           | comment
          memoryLimit                   | 64MB ; tuned             | comment
          dataDir                       | ${HOME}/shop             | variable
          dataDir                       | $HOME/shop               | variable
          dataDir                       | ~ann/shop                | variable
          dataDir                       | C:Shop data              | backslash
          dataDir                       | data\temp                | backslash
          dataDir                       | datamaxBytes = 1GB       | backslash
          memoryLimit                   | 256.000KB                | thousands
          sendTimeout                   | 1.500s                   | thousands
          destination.a,b.maxBytes      | 1GB                      | list
          destination.queue://a.maxBytes | 1GB                     | without 'queue://'
          rights.ann.send               | news, queue://orders     | without 'queue://'
          deadLetterQueue               | none                     | queue name
          deadLetterQueue               | queue://dead             | without 'queue://'
          deadLetterQueue               | dead?exclusiv=true       | spelling
          deadLetterQueue               | spillway-temp-1          | temporary
          expiryQueue                   | OFF                      | or none
          expiryQueue                   | old,stale                | queue name
          users.ann                     | ENC(abc)                 | masked
          users.ann                     | $ANN_PASSWORD            | variable
          users.ann                     | ${ann.password}          | variable
          """)
  void whatCannotHaveBeenMeantIsRefused(String key, String value, String cause) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Settings.none().with(key, value))
        .withMessageContainingAll(key, cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '§',
      textBlock =
          """
          clientId        | worker #1
          user            | CN=O'Neil, O=Shop
          password        | "a # b"
          users.ann       | $ecret
          sendTimeout     | 0.125s
          rights.ann.send | my orders.>, #, $temp
          dataDir         | C:\\Shop data
          """)
  void whatOnlyLooksLikeAMistakeIsTaken(String key, String value) {
    assertThat(Settings.none().with(key, value).asMap()).containsEntry(key, value);
  }

  @Test
  void aTildeIsTheUsersHome() {
    assertThat(Settings.none().with("dataDir", "~/shop").broker("b").dataDir())
        .isEqualTo(Path.of(System.getProperty("user.home"), "shop").toAbsolutePath().normalize());
  }

  @ParameterizedTest
  @CsvSource({
    "Bob, off, case-sensitive",
    "Bob, optional, case-sensitive",
    "bbo, off, does not exist"
  })
  void aRightForAMisspeltUserIsRefused(String name, String certificates, String cause) {
    Settings given =
        Settings.none()
            .with("users.bob", "pw")
            .with("clientCertificates", certificates)
            .with("rights." + name + ".send", "q");

    assertThatIllegalArgumentException()
        .isThrownBy(() -> given.broker("b"))
        .withMessageContainingAll("'rights." + name + ".send'", cause);
  }

  @ParameterizedTest
  @CsvSource({"exlusive=true", "consumer.priority=x", "routing-type=MULTICAST", "durable=false"})
  void anOptionOnAQueuesNameThatWouldBeLostIsRefused(String option) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> NameOptions.resolve("orders?" + option, true))
        .withMessageContaining(option.substring(0, option.indexOf('=')));
  }
}

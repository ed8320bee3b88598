package io.spillway.config;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClusterSettingsTest {
  private static final String NODE_A =
      "cluster.members=a=127.0.0.1:7616, b = localhost:7617 ,c=[::1]:7618,&cluster.node=a";

  private static ClusterSettings read(String query) {
    Settings settings = Settings.none();
    for (String pair : query.split("&", -1)) {
      String[] parts = pair.split("=", 2);
      settings = settings.with(parts[0], parts[1]);
    }
    return requireNonNull(ClusterSettings.of(settings));
  }

  @Test
  void aSingleBrokerHasNone() {
    assertThat(ClusterSettings.of(Settings.none().with("port", "0"))).isNull();
  }

  @Test
  void readsMembersAsPeopleTypeThem() {
    ClusterSettings settings = read(NODE_A);

    assertThat(settings.members())
        .map(ClusterMember::toString)
        .containsExactly("a=127.0.0.1:7616", "b=localhost:7617", "c=[::1]:7618");
    assertThat(settings.listen()).isEqualTo(settings.self()).isEqualTo(settings.members().get(0));
    assertThat(settings.electionTimeout()).isEqualTo(Duration.ofSeconds(1));
    assertThat(settings.usesTls()).isFalse();
  }

  @Test
  void withTlsNodesMayBeAnywhere() {
    ClusterSettings settings =
        read(
            "cluster.members=a=mq1.example.com:7616&cluster.node=a&cluster.listen=0.0.0.0:7000"
                + "&cluster.keyStore=a.p12&cluster.trustStore=ca.p12"
                + "&cluster.clientUrl=ssl://mq1.example.com:61617");

    assertThat(settings.listen()).hasToString("a=0.0.0.0:7000");
    assertThat(settings.clientUrl()).hasToString("ssl://mq1.example.com:61617");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          cluster.node=d                                   | which has a, b, c
          cluster.node=A                                   | which has a, b, c
          cluster.members=a=127.0.0.1                      | NAME=HOST:PORT
          cluster.members=127.0.0.1:7616                   | NAME=HOST:PORT
          cluster.members=a=tcp://127.0.0.1:7616           | NAME=HOST:PORT
          cluster.members=a=127.0.0.1:0                    | NAME=HOST:PORT
          cluster.members=a=127.0.0.1:1 b=127.0.0.1:2      | NAME=HOST:PORT
          cluster.members=a/b=127.0.0.1:1                  | A node's name is
          cluster.members=a=127.0.0.1:1,A=127.0.0.1:2      | Two members are called
          cluster.members=a=127.0.0.1:1,b=127.0.0.1:1      | are both at 127.0.0.1:1
          cluster.members=a=127.0.0.1:1,b=192.0.2.1:1      | can reach 192.0.2.1:1
          cluster.members=a=127.0.0.1.example.com:1        | Beyond loopback
          cluster.listen=0.0.0.0:7616                      | can reach 0.0.0.0:7616
          cluster.keyStore=a.p12                           | needs both
          cluster.trustStorePassword=secret                | needs both
          persistent=false                                 | keep a copy on disk
          deleteAllMessagesOnStartup=true                  | Purge the queues instead
          cluster.member=a                                 | 'cluster.members'
          """)
  void refusesWithTheCause(String change, String cause) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> read(NODE_A + "&" + change))
        .withMessageContaining(cause);
  }

  @Test
  void halfOfThePairIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> read("cluster.node=a"))
        .withMessageContaining("Add cluster.members");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> read("cluster.members=a=127.0.0.1:1"))
        .withMessageContaining("needs cluster.node");
  }

  @Test
  void aConnectionFactoryDoesNotPretendToReplicate() {
    assertThatIllegalArgumentException()
        .isThrownBy(BrokerUrl.parse("vm://shop?cluster.node=a")::checkConsistent)
        .withMessageContaining("is for a server");
  }
}

package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.broker.audit.Actor;
import io.spillway.config.Settings;
import io.spillway.server.cli.InProcess;
import io.spillway.server.runtime.Server;
import jakarta.jms.Session;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class ReloadClusterTest extends RemoteFixture {
  @Test
  void aFollowerIsReloadedAloneAndLeadsWithItsNewSettings() throws Exception {
    TestCluster cluster = closeLater(new TestCluster(directory));
    for (String node : new String[] {"a", "b", "c"}) {
      assertThat(cluster.offline("init", node).exitCode()).isZero();
    }
    cluster.start("a", "b", "c");
    String leader = cluster.awaitLeaderOf(3);
    String follower = TestCluster.another(leader);
    Map<String, String> changed = cluster.settingsOf(follower);
    changed.putAll(Map.of("users.late", "l", "maxMessages", "1", "whenFull", "fail"));
    cluster.serverOf(follower).readSettingsFrom(taker -> taker.accept(settingsOf(changed)));

    assertThat(cluster.run("eye", follower, "admin", "reload").err()).contains("'manage'");
    InProcess reload = cluster.run("ops", follower, "admin", "reload");

    assertThat(reload.out()).as(reload.err()).contains("users.late: added", "maxMessages: '1'");
    assertThat(cluster.serverOf(leader).node().settings().users()).doesNotContainKey("late");
    cluster.admin().transfer(follower);
    String url = "failover:(" + cluster.layout.urlOf(follower) + ")?user=late&password=l";
    Session session = connect(url).createSession();
    send(session, "q", "fits");
    assertThatThrownBy(() -> send(session, "q", "x")).hasMessageContaining("maxMessages=1");
  }

  @Test
  void aMemberListNeedsNoRestartOnceItIsTheClusters() throws Exception {
    TestCluster cluster = closeLater(new TestCluster(directory));
    cluster.startAll();
    Map<String, String> changed = new HashMap<>(cluster.settingsOf("a"));
    String[] members = changed.get("cluster.members").split(", ");
    changed.put("cluster.members", members[1] + ", " + members[0]);
    Server server = cluster.serverOf("a");
    server.readSettingsFrom(taker -> taker.accept(settingsOf(changed)));
    var operator = new Actor("test", "");
    assertThat(server.reload(operator).needsRestart())
        .singleElement()
        .asString()
        .contains("cluster.members");

    cluster.admin().remove("c");

    eventually().untilAsserted(() -> assertThat(server.reload(operator).needsRestart()).isEmpty());
  }

  @Test
  void aRenewedCertificateBetweenNodesIsSaidToNeedARestart() throws Exception {
    Path keys = KeyStores.generate(directory.resolve("keys"));
    Map<String, String> values = new TestCluster(directory).settingsOf("a");
    for (String store : new String[] {"cluster.keyStore", "cluster.trustStore"}) {
      values.putAll(Map.of(store, keys.toString(), store + "Password", KeyStores.PASSWORD));
    }
    Server server = closeLater(Server.prepare(brokerName, settingsOf(values), false));
    var operator = new Actor("test", "");
    assertThat(server.reload(operator).needsRestart()).isEmpty();

    Files.delete(keys);
    assertThatThrownBy(() -> server.reload(operator)).hasMessageContaining("cannot be used");
    KeyStores.generate(keys);

    assertThat(server.reload(operator).needsRestart())
        .singleElement()
        .asString()
        .contains("cluster.keyStore");
  }

  private static Settings settingsOf(Map<String, String> values) {
    Settings settings = Settings.none();
    for (Map.Entry<String, String> each : values.entrySet()) {
      settings = settings.with(each.getKey(), each.getValue());
    }
    return settings;
  }
}

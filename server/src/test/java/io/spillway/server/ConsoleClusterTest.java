package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ConsoleClusterTest extends ConsoleFixture {
  @Test
  void aFollowerShowsRolesAndLagAndSaysWhereTheQueuesAre() throws Exception {
    TestCluster cluster = closeLater(new TestCluster(directory));
    String leader = cluster.startAll();
    String follower = TestCluster.another(leader);
    origin = "http://127.0.0.1:" + cluster.settingsOf(follower).get("httpPort");

    open("queues");
    logIn("eye", TestCluster.PASSWORD);
    browser.sees("The leader is " + leader);
    open("cluster");
    browser.sees("3 of 3", follower + " (this one)", "Entries behind");
    browser.narrow(() -> assertThat(browser.clipped()).isEmpty());
    browser.photograph("cluster");

    cluster.stopAllBut(follower);
    browser.sees("There is no leader.", "1 of 3", "Unreachable");
  }
}

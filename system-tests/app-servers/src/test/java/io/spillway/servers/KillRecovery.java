package io.spillway.servers;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** WildFly killed between prepare and commit, with a message received and another sent. */
interface KillRecovery {
  AppServer server();

  @Test
  default void aKillAfterTheDecisionToCommitIsRecoveredAsACommit() throws Exception {
    assertThat(killedIn("commit")).isEqualTo("[commit once]");
  }

  @Test
  default void aKillBeforeTheDecisionIsRecoveredAsARollback() throws Exception {
    assertThat(killedIn("prepare")).isEqualTo("[prepare again]");
  }

  private String killedIn(String phase) throws Exception {
    AppServer server = server();
    server.post("probe/send?queue=payments&text=" + phase);
    server.process().awaitOutput("Stalled in " + phase);
    assertThat(server.post("probe/drain?queue=receipts")).isEqualTo("[]");

    server.process().kill();
    server.start();

    String receipts = server.awaitOtherThan("[]", "probe/drain?queue=receipts");
    assertThat(server.post("probe/drain?queue=receipts")).isEqualTo("[]");
    return receipts;
  }
}

package io.spillway.harness;

import static net.bytebuddy.matcher.ElementMatchers.named;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.description.type.TypeDescription;
import net.bytebuddy.dynamic.ClassFileLocator;
import net.bytebuddy.implementation.FixedValue;
import net.bytebuddy.implementation.Implementation;
import net.bytebuddy.implementation.MethodCall;
import net.bytebuddy.implementation.StubMethod;
import net.bytebuddy.pool.TypePool;

/** A build with one safeguard cut out of its bytecode, so that the product needs no such switch. */
enum Mutant {
  /** The Raft log is written, and acknowledged with no sync. */
  NO_SYNC(
      "org.apache.ratis.server.raftlog.segmented.BufferedWriteChannel",
      "flush",
      MethodCall.invoke(named("flushBuffer"))),
  /** A leader answers its clients without waiting for the majority's sync. */
  NO_WAIT_FOR_SYNC("io.spillway.replication.Proposer", "await", StubMethod.INSTANCE),
  /** A leader delivers for as long as it believes that it leads. */
  NO_LEASE("io.spillway.replication.LeaderLease", "isHeld", FixedValue.value(true)),
  /** The session ledger never learns that a call took effect. */
  NO_LEDGER("io.spillway.broker.transaction.SessionLedger$Entry", "note", StubMethod.INSTANCE);

  private final String className;
  private final String method;
  private final Implementation body;

  Mutant(String className, String method, Implementation body) {
    this.className = className;
    this.method = method;
    this.body = body;
  }

  /** Writes the changed class under a directory, and returns that. */
  Path saveIn(Path directory) throws IOException {
    var classes = ClassFileLocator.ForClassLoader.of(Mutant.class.getClassLoader());
    TypeDescription type = TypePool.Default.of(classes).describe(className).resolve();
    assertThat(type.getDeclaredMethods().filter(named(method)))
        .as(className + "#" + method)
        .hasSize(1);
    new ByteBuddy()
        .redefine(type, classes)
        .method(named(method))
        .intercept(body)
        .make()
        .saveIn(directory.toFile());
    return directory;
  }
}

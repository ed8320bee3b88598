package io.spillway.ra;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.UUID;
import javax.transaction.xa.Xid;

/** A branch id that is unlike any other. */
record TestXid(UUID id) implements Xid {
  TestXid() {
    this(UUID.randomUUID());
  }

  @Override
  public int getFormatId() {
    return 1;
  }

  @Override
  public byte[] getGlobalTransactionId() {
    return id.toString().getBytes(UTF_8);
  }

  @Override
  public byte[] getBranchQualifier() {
    return new byte[] {1};
  }
}

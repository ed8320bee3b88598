package io.spillway.conformance;

import javax.transaction.xa.Xid;

/** A transaction id that is told from others by one number. */
record TestXid(int number) implements Xid {
  @Override
  public int getFormatId() {
    return 1;
  }

  @Override
  public byte[] getGlobalTransactionId() {
    return new byte[] {(byte) number};
  }

  @Override
  public byte[] getBranchQualifier() {
    return new byte[] {1};
  }
}

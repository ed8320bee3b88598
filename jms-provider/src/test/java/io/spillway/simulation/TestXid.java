package io.spillway.simulation;

import javax.transaction.xa.Xid;

/** An XA branch's id, which is just a number. */
record TestXid(int number) implements Xid {
  @Override
  public int getFormatId() {
    return number;
  }

  @Override
  public byte[] getGlobalTransactionId() {
    return new byte[] {1};
  }

  @Override
  public byte[] getBranchQualifier() {
    return new byte[] {2};
  }
}

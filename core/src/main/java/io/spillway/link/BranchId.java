package io.spillway.link;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.Objects;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/** An immutable copy of an {@link Xid}, equal to another if their three parts are. */
public final class BranchId implements Xid {
  private final int formatId;
  private final byte[] globalId;
  private final byte[] qualifier;

  /** Takes over the two arrays. */
  public BranchId(int formatId, byte[] globalId, byte[] qualifier) {
    this.formatId = formatId;
    this.globalId = globalId;
    this.qualifier = qualifier;
  }

  /** Copies an id; null if it is the null id, or its parts are longer than XA allows. */
  public static @Nullable BranchId of(@Nullable Xid xid) {
    if (xid == null || xid.getFormatId() == -1) {
      return null;
    }
    byte[] globalId = xid.getGlobalTransactionId();
    byte[] qualifier = Objects.requireNonNullElse(xid.getBranchQualifier(), new byte[0]);
    boolean valid =
        globalId != null && globalId.length <= MAXGTRIDSIZE && qualifier.length <= MAXBQUALSIZE;
    return valid ? new BranchId(xid.getFormatId(), globalId.clone(), qualifier.clone()) : null;
  }

  /** Tells whether two ids, of any class, are valid and name the same branch. */
  public static boolean same(@Nullable Xid one, Xid other) {
    BranchId id = of(one);
    return id != null && id.equals(of(other));
  }

  @Override
  public int getFormatId() {
    return formatId;
  }

  @Override
  public byte[] getGlobalTransactionId() {
    return globalId.clone();
  }

  @Override
  public byte[] getBranchQualifier() {
    return qualifier.clone();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof BranchId that
        && formatId == that.formatId
        && Arrays.equals(globalId, that.globalId)
        && Arrays.equals(qualifier, that.qualifier);
  }

  @Override
  public int hashCode() {
    return 31 * Arrays.hashCode(globalId) + Arrays.hashCode(qualifier);
  }

  @Override
  public String toString() {
    HexFormat hex = HexFormat.of();
    return formatId + ":" + hex.formatHex(globalId) + ":" + hex.formatHex(qualifier);
  }
}

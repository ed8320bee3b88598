package io.spillway.broker.dispatch;

import io.spillway.broker.storage.GroupBudget;
import io.spillway.broker.storage.Storage;
import io.spillway.message.EncodedMessage;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Which consumer gets each {@code JMSXGroupID} of one queue. Past the {@link GroupBudget}, the
 * group that has been idle longest is forgotten, but never one with an unsettled message: a group
 * that a large transaction holds moves to disk, as its messages have.
 */
public final class MessageGroups {
  private static final int EVICTION_TRIES = 4;

  private final Storage storage;
  private final GroupBudget budget;
  private final Consumer<SkippedKeys> onFreed;
  private final List<GroupOwner> ownersOnDisk = new ArrayList<>(0);

  /** The group that has gone longest without a delivery is first. */
  private Map<Long, MessageGroup> groups = new LinkedHashMap<>();

  /** How many of the groups have an owner that has been released. */
  private int abandoned;

  /** Tells {@code onFreed} of skipped messages that any consumer may now receive. */
  MessageGroups(Storage storage, Consumer<SkippedKeys> onFreed) {
    this.storage = storage;
    this.budget = storage.memory().groups();
    this.onFreed = onFreed;
  }

  /** Returns the hash of a message's group id, or {@link MessageGroup#NO_ID}. */
  public static long idOf(EncodedMessage message) {
    String name = message.groupId();
    return name == null ? MessageGroup.NO_ID : idOf(name);
  }

  private static long idOf(String name) {
    long hash = name.length();
    for (int i = 0; i < name.length(); i++) {
      hash = Long.rotateLeft((hash ^ name.charAt(i)) * 0x9E3779B97F4A7C15L, 31);
    }
    return hash == MessageGroup.NO_ID ? 1 : hash;
  }

  static boolean endsGroup(EncodedMessage message) {
    return message.property("JMSXGroupSeq") instanceof Number number && number.longValue() < 0;
  }

  boolean isEmpty() {
    return groups.isEmpty() && ownersOnDisk.isEmpty();
  }

  @Nullable GroupOwner ownerOf(@Nullable String name) {
    return name == null ? null : ownerOf(idOf(name));
  }

  @Nullable GroupOwner ownerOf(long id) {
    MessageGroup group = groups.get(id);
    if (group != null && !group.owner().isReleased()) {
      return group.owner();
    }
    for (GroupOwner owner : ownersOnDisk) {
      if (owner.hasOnDisk(id)) {
        return owner;
      }
    }
    return null;
  }

  /** Tells whether a consumer may have a group's message, and notes it if it has to skip it. */
  boolean allow(GroupOwner receiver, long id, long key) {
    MessageGroup group = groups.get(id);
    if (group != null && !group.owner().isReleased()) {
      if (group.owner().admits(receiver)) {
        return true;
      }
      group.addSkipped(key);
      return false;
    }
    for (GroupOwner owner : ownersOnDisk) {
      if (!owner.admits(receiver) && owner.hasOnDisk(id)) {
        SkippedKeys keys = SkippedKeys.of(key);
        owner.addSkippedOnDisk(keys);
        owner.addSkipped(keys);
        return false;
      }
    }
    return true;
  }

  /** Gives a group to the receiver of one of its messages, which counts as unsettled. */
  MessageGroup assign(GroupOwner receiver, long id) {
    int before = groups.size();
    MessageGroup previous = groups.remove(id);
    MessageGroup group = previous;
    if (group == null || !group.owner().equals(receiver)) {
      SkippedKeys inherited =
          previous == null || previous.owner().isReleased() ? SkippedKeys.NONE : previous.skipped();
      group = new MessageGroup(id, receiver, inherited);
      receiver.countGroups(1);
      if (previous != null) {
        receiver.addSkipped(group.skipped());
        uncount(previous);
      }
      if (receiver.hasOnDisk(id)) {
        group.markHeldOnDisk();
      }
    }
    group.addUnsettled();
    groups.put(id, group);
    budget.resized(before, groups.size());
    trim(EVICTION_TRIES);
    return group;
  }

  /** Forgets idle groups until this queue is within its share. */
  void trim() {
    trim(groups.size());
  }

  private void trim(int tries) {
    for (int i = 0; i < tries && budget.isOverShare(groups.size()); i++) {
      MessageGroup idlest = groups.values().iterator().next();
      if (!idlest.hasUnsettled()) {
        forget(idlest);
      } else {
        groups.remove(idlest.id());
        groups.put(idlest.id(), idlest);
      }
    }
  }

  /** Takes a group out of memory. It stays its owner's if a transaction holds it on disk. */
  void forget(MessageGroup group) {
    if (!groups.remove(group.id(), group)) {
      return;
    }
    budget.resized(groups.size() + 1, groups.size());
    uncount(group);
    GroupOwner owner = group.owner();
    if (!group.isHeldOnDisk()) {
      onFreed.accept(owner.isReleased() ? SkippedKeys.NONE : group.skipped());
      return;
    }
    if (!ownersOnDisk.contains(owner)) {
      ownersOnDisk.add(owner);
    }
    owner.moveToDisk(group, storage);
  }

  private void uncount(MessageGroup group) {
    group.owner().countGroups(-1);
    abandoned -= group.owner().isReleased() ? 1 : 0;
  }

  /** Notes that no transaction holds an owner's messages on disk any longer. */
  void dropOnDisk(GroupOwner owner) {
    if (ownersOnDisk.remove(owner)) {
      onFreed.accept(owner.dropGroupsOnDisk());
    }
  }

  /** Notes that an owner has been released. Such groups leave memory once they are half of all. */
  void abandon(GroupOwner owner) {
    abandoned += owner.groupsInMemory();
    if (abandoned > 0 && abandoned >= groups.size() / 2) {
      Map<Long, MessageGroup> kept = new LinkedHashMap<>();
      for (MessageGroup group : groups.values()) {
        if (!group.owner().isReleased()) {
          kept.put(group.id(), group);
        }
      }
      budget.resized(groups.size(), kept.size());
      groups = kept;
      abandoned = 0;
    }
  }
}

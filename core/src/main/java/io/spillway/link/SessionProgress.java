package io.spillway.link;

/**
 * What became of a session's numbered sends or commits. None above both numbers has taken effect.
 *
 * @param done the highest number that took effect; 0 if none
 * @param failed the highest that was refused, up to which {@code done} says nothing
 */
public record SessionProgress(long done, long failed) {
  public static final SessionProgress NONE = new SessionProgress(0, 0);
}

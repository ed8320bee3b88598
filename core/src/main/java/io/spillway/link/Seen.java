package io.spillway.link;

/** What an application knows of the messages that go back to their queue. */
public enum Seen {
  /** The application never had them. */
  NO,
  /** The application may have had them. They are flagged as redelivered, and lose no attempt. */
  MAYBE,
  /** The application had them, so they use up an attempt. */
  YES
}

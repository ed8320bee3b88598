package io.spillway.config;

/** Which acknowledgements wait until they are on disk. */
public enum AckSync {
  /** Those that the application asks for by a call. Automatic ones follow within moments. */
  EXPLICIT,
  ALWAYS,
  NEVER
}

package io.spillway.store.index;

import java.util.UUID;

/**
 * Hears of the body files that an index may no longer need. It is called under the index's lock.
 */
public interface BodyListener {
  BodyListener NONE =
      new BodyListener() {
        @Override
        public void released(UUID id) {}

        @Override
        public void rebuilt() {}
      };

  /** The last entry that pointed to a body has gone, though perhaps only to be put back at once. */
  void released(UUID id);

  /** The index has been rebuilt, and what it released meanwhile went unheard. */
  void rebuilt();
}

package io.spillway.link;

import java.util.List;

/** A cursor over a queue's waiting messages in delivery order. It holds nothing on the broker. */
public interface BrowserLink {
  /** Returns the next few messages; none at the end. They cannot be acknowledged or released. */
  List<Delivery> nextPage();
}

package io.spillway.remote;

import io.spillway.link.BrowserLink;
import io.spillway.link.Delivery;
import java.util.List;
import java.util.function.LongFunction;

/** A cursor that the client keeps, so that it holds nothing on the broker and outlives a link. */
final class RemoteBrowser implements BrowserLink {
  private final LongFunction<List<Delivery>> pageFrom;
  private long nextKey;

  RemoteBrowser(LongFunction<List<Delivery>> pageFrom) {
    this.pageFrom = pageFrom;
    // The page beyond the last is empty, and shows up a bad queue or selector now.
    nextKey = Long.MAX_VALUE;
    nextPage();
    nextKey = 0;
  }

  @Override
  public List<Delivery> nextPage() {
    List<Delivery> page = pageFrom.apply(nextKey);
    nextKey = page.isEmpty() ? Long.MAX_VALUE : page.get(page.size() - 1).key() + 1;
    return page;
  }
}

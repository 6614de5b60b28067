package dev.hubcap.router;

import dev.hubcap.schemas.records.MemberState;

/** How far an origin's queue has been screened. RouterState.avsc explains each field. */
final class Screen {
  long place;
  long endPlace;
  long endPosition;
  long cleared;
  long firstAsk;
  long lastAsk;
  long discarded;

  Screen() {}

  Screen(MemberState.Screened state) {
    place = state.place();
    endPlace = state.endPlace();
    endPosition = state.endPosition();
    cleared = state.cleared();
    firstAsk = state.firstAsk();
    lastAsk = state.lastAsk();
    discarded = state.discarded();
  }

  MemberState.Screened state() {
    return new MemberState.Screened(
        place, endPlace, endPosition, cleared, firstAsk, lastAsk, discarded);
  }

  boolean isUnderWay() {
    return place < endPlace;
  }

  /** Whatever has not been routed will be screened again. */
  void reset() {
    endPlace = place;
    cleared = 0;
    firstAsk = 0;
    lastAsk = 0;
  }
}

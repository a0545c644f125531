// Short names for the source's JSDoc. A user of the package sees none of them.
import type * as library from "../types.js";

declare global {
  type Schemas = library.Schemas;
  type Options = library.Options;
  type View = library.View;
  type LogEvent = library.TableEvent;
  type Cause = Schemas["Cause"];
  type PromptView = Schemas["PromptView"];
  type Offer = Schemas["Offer"];
  type Action = library.Action;
  type LogReport = library.Report;
}

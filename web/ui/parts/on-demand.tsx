import type { ComponentType } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Empty, Loading } from "./states.tsx";

/** A component whose code is fetched when it is first drawn. */
export function onDemand<Props extends object>(
  name: string,
  load: () => Promise<ComponentType<Props>>,
) {
  return (props: Props) => {
    const [loaded, setLoaded] = useState<{ View: ComponentType<Props> } | "failed">();
    useEffect(() => {
      load().then(
        (View) => setLoaded({ View }),
        () => setLoaded("failed"),
      );
    }, []);
    if (loaded === "failed") {
      return <Empty title={`${name} could not be loaded`}>Reload the page to try again.</Empty>;
    }
    return loaded ? <loaded.View {...props} /> : <Loading />;
  };
}

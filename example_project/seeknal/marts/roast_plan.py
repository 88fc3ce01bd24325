from seeknal.pipeline import transform

# Coffee loses about a sixth of its weight in the roaster.
GREEN_PER_ROASTED = 1.19


@transform(description="Green coffee to roast next week, from recent demand.", weeks=4)
def roast_plan(ctx):
    sales = ctx.ref("transform.sales")
    weekly = sales.groupby(["line", sales["ordered_at"].dt.isocalendar().week])["kilos_sold"].sum()
    demand = weekly.groupby("line").tail(ctx.get_param("weeks")).groupby("line").median()
    print(f"Planning for {len(demand)} product lines")
    return (demand * GREEN_PER_ROASTED).round().rename("green_kilos").reset_index()

"""What is said beside an amount of money."""

from dsh_base import Text

BY_THE_LIST = Text("Costs are estimates, from list prices as of {date}.", "费用为估算值，依据截至 {date} 的公开价格。")
BY_THE_CONFIG = Text(
    "Costs are estimates, from the prices in config.toml.", "费用为估算值，依据 config.toml 中的价格。"
)
BY_BOTH = Text(
    "Costs are estimates, from the prices in config.toml and from list prices as of {date}.",
    "费用为估算值，依据 config.toml 中的价格和截至 {date} 的公开价格。",
)
UNPRICED = Text(
    "There is no price for {models}, so that is not counted. Give one under [prices] in config.toml.",
    "{models} 没有价格，因此未计入。可在 config.toml 的 [prices] 中给出。",
)
WRONG_PRICES = Text(
    "No cost is shown, because the prices in config.toml cannot be read. {cause}",
    "无法读取 config.toml 中的价格，因此不显示费用。{cause}",
)
WRONG_CURRENCY = Text(
    'prices.currency must be text, such as "$" or "CNY".', 'prices.currency 必须是文本，如 "$" 或 "CNY"。'
)
